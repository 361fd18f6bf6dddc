//! Counts a controller's instructions and bytes, under QEMU with `-icount shift=0`.

#![no_std]
#![no_main]

use core::array::from_fn;
use core::hint::black_box;

use cortex_m::peripheral::{SYST, syst::SystClkSource};
use cortex_m_semihosting::{debug, hprintln};
use ctrnn_core::{Activation, Controller, FixedNetwork};
use panic_semihosting as _;

/// SysTick runs at 25 MHz, and QEMU at an instruction a nanosecond.
const INSTRUCTIONS_A_TICK: u32 = 40;
const SYSTICK_MAX: u32 = 0x00ff_ffff;
/// Few enough that the longest measurement fits the 24 bits of SysTick.
const CALLS: u32 = 1000;

/// The instructions in one call of `work`, with those of the loop around it.
fn instructions(mut work: impl FnMut()) -> u32 {
    let before = SYST::get_current();
    (0..CALLS).for_each(|_| work());
    (before.wrapping_sub(SYST::get_current()) & SYSTICK_MAX) * INSTRUCTIONS_A_TICK / CALLS
}

/// The instructions in a call of one substep, and in each further substep.
#[inline(never)]
fn measure_calls<const N: usize, const L: usize>(
    mut controller: Controller<f32, N, L>,
) -> [u32; 2] {
    let [one, many] = [0.99, 10.99].map(|substeps| {
        let dt = substeps * controller.longest_substep();
        instructions(|| {
            assert!(black_box(&mut controller).step(black_box(&[0.5; L]), black_box(dt)).is_ok())
        })
    });
    [one, (many - one) / 10]
}

/// The compiler is told nothing of the numbers, so they cost what any network's would.
#[inline(never)]
fn report<const N: usize, const L: usize>() {
    let number = |seed: usize| (seed * 37 % 101) as f32 / 25.0 - 2.0;
    let network = black_box(FixedNetwork::<f32, N, L> {
        weights: from_fn(|i| from_fn(|j| number(i * N + j))),
        input_weights: from_fn(|i| from_fn(|l| number(i + l))),
        tau: from_fn(|i| 3.0 + number(i)),
        bias: from_fn(number),
        gain: from_fn(|i| 2.5 + number(i)),
        drive: from_fn(|i| number(i + 1)),
        activation: Activation::Logistic,
    });
    let controller = network.controller();
    let [euler, rk4] = [controller.euler(), controller].map(measure_calls);
    hprintln!(
        "| {} | {} | {} | {} | {} | {} | {} | {} |",
        N,
        L,
        euler[0],
        euler[1],
        rk4[0],
        rk4[1],
        size_of_val(&network),
        size_of_val(&controller)
    );
}

#[cortex_m_rt::entry]
fn main() -> ! {
    let mut timer = cortex_m::Peripherals::take().unwrap().SYST;
    timer.set_clock_source(SystClkSource::Core);
    timer.set_reload(SYSTICK_MAX);
    timer.clear_current();
    timer.enable_counter();
    while SYST::get_current() == 0 {}

    hprintln!(
        "| neurons | inputs | Euler call | further substep | RK4 call | further substep | network bytes | controller bytes |"
    );
    report::<2, 0>();
    report::<8, 0>();
    report::<8, 2>();
    report::<32, 0>();
    debug::exit(debug::EXIT_SUCCESS);
    loop {
        cortex_m::asm::wfi();
    }
}
