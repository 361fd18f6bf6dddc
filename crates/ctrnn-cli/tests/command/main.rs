//! The command, run as users run it.

mod analyse;
mod bench;
mod check;
mod compare;
mod controllers;
mod deployed;
mod evolve;
mod export;
mod firmware;
mod folder;
mod input_files;
mod integration;
mod interpreters;
mod manual;
#[cfg(target_os = "linux")]
mod outputs;
mod released;
mod reproduce;
mod sdp;
mod simulate;

use folder::Folder;

#[test]
fn every_command_has_help_with_an_example() {
    let folder = Folder::new();
    let overview = folder.output("--help");
    let listed = overview
        .lines()
        .skip_while(|line| *line != "Commands:")
        .skip(1)
        .map_while(|line| line.split_whitespace().next());
    let commands: Vec<_> = listed.filter(|&command| command != "help").collect();
    assert!(commands.contains(&"simulate"));
    for command in commands {
        let help = folder.output(&format!("{command} --help"));
        assert!(help.contains(&format!("  ctrnn {command} ")) && help.contains("--json"), "{help}");
    }
}
