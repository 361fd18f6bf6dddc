//! The firmware example against the host.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use ctrnn_core::{Body, Method, Network, Simulation};

use crate::folder::Folder;

#[path = "../../../../firmware/src/cart.rs"]
mod cart;
use cart::Cart;

fn firmware(file: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../firmware").join(file)
}

#[test]
fn its_module_is_the_export_of_its_network() {
    let folder = Folder::new();
    std::fs::copy(firmware("network.json"), folder.path().join("network.json")).unwrap();
    folder.output("export network.json --to rust -o network.rs");
    assert!(
        folder
            .read("network.rs")
            .lines()
            .eq(std::fs::read_to_string(firmware("src/network.rs")).unwrap().lines())
    );
}

/// The cart, and what the firmware prints of it.
struct Logged(Cart, Vec<f32>);

impl Body<2, 2> for Logged {
    type Scalar = f32;

    fn sense(&mut self) -> [f32; 2] {
        self.0.sense()
    }

    fn act(&mut self, motors: [f32; 2], step: f32) -> ControlFlow<()> {
        self.0.act(motors, step)?;
        self.1.extend([self.0.position, self.0.speed, motors[0], motors[1]]);
        ControlFlow::Continue(())
    }
}

#[test]
#[ignore = "needs CTRNN_FIRMWARE_LOG, the firmware's output"]
fn its_trajectory_is_the_hosts() {
    let log = std::fs::read_to_string(std::env::var_os("CTRNN_FIRMWARE_LOG").unwrap()).unwrap();
    let printed: Vec<_> = log
        .split_whitespace()
        .map(|bits| f32::from_bits(u32::from_str_radix(bits, 16).unwrap()))
        .collect();

    let network = Network::load(firmware("network.json")).unwrap().cast::<f32>().unwrap();
    let run = Simulation::new(f64::from(Cart::TICK) * f64::from(Cart::TICKS))
        .method(Method::Rk4)
        .step(Cart::TICK.into());
    let Logged(cart, host) =
        run.run_with_body(&network, Logged(Cart::START, Vec::new())).unwrap().body;
    let worst =
        printed.iter().zip(&host).map(|(a, b)| (a - b).abs()).max_by(f32::total_cmp).unwrap();
    println!("the firmware is within {worst:e} of the host");
    assert!(
        printed.len() == host.len() && worst < 1e-5 && cart.position.abs() < 0.05,
        "{worst:e}, {}",
        cart.position
    );
}
