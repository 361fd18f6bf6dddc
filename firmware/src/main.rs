//! An exported network in a closed loop, with no heap and no operating system.

#![no_std]
#![no_main]

mod cart;
mod network;

use cart::Cart;
use cortex_m_semihosting::{debug, hprintln};
use ctrnn_core::Body;
use panic_semihosting as _;

#[cortex_m_rt::entry]
fn main() -> ! {
    let (mut controller, mut cart) = (network::CONTROLLER, Cart::START);
    for _ in 0..Cart::TICKS {
        // After a fault the state is still bounded, and this robot coasts.
        let motors = match controller.step(&cart.sense(), Cart::TICK) {
            Ok(outputs) => Cart::motor_neurons().map(|neuron| outputs[neuron]),
            Err(_) => [0.0; 2],
        };
        let _ = cart.act(motors, Cart::TICK);

        // Bits, because printing floats would take more flash than all the rest.
        let [position, speed, left, right] =
            [cart.position, cart.speed, motors[0], motors[1]].map(f32::to_bits);
        hprintln!("{:08x} {:08x} {:08x} {:08x}", position, speed, left, right);
    }
    debug::exit(debug::EXIT_SUCCESS);
    loop {
        cortex_m::asm::wfi();
    }
}
