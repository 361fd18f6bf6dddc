//! The pages' code, run in a folder that holds the files that they speak of.

// A page may make a value only to show how.
#![allow(unused_variables)]

use std::sync::Once;

use ctrnn_core::{Network, Simulation};

/// What `ctrnn export` wrote for the firmware.
#[path = "../../../firmware/src/network.rs"]
mod network;

type Outcome = Result<(), Box<dyn std::error::Error>>;

fn enter_folder() {
    static ENTERED: Once = Once::new();
    ENTERED.call_once(|| {
        let folder = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("manual");
        // A checkpoint from an earlier run would be resumed.
        let _ = std::fs::remove_dir_all(&folder);
        std::fs::create_dir_all(&folder).unwrap();
        std::env::set_current_dir(folder).unwrap();

        let oscillator = Network::builder([[4.5, 1.0], [-1.0, 4.5]]).bias([-2.75, -1.75]);
        oscillator.build().unwrap().save("network.json").unwrap();
        let run = Simulation::new(5.0).state([3.0]).every(0.1);
        run.trajectory(&Network::new([[-2.0]]).unwrap()).unwrap().save("data.csv").unwrap();
    });
}

include!(concat!(env!("OUT_DIR"), "/pages.rs"));
