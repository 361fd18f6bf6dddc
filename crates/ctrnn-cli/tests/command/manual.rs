//! The commands that the manual shows.

use std::path::Path;
use std::process::Command;

use crate::folder::Folder;

/// Each page's shell blocks run in order, in a folder that holds the oscillator as `network.json`,
/// and the page's last JSON block as `machine.json`. Blocks that need cargo are left to it.
#[test]
#[ignore = "needs a shell and the manual, and takes a minute"]
fn every_command_of_the_manual_succeeds() {
    let programs = Path::new(env!("CARGO_BIN_EXE_ctrnn")).parent().unwrap();
    let path = format!("{}:{}", programs.display(), std::env::var("PATH").unwrap());
    let mut blocks = 0;
    for page in std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs")).unwrap()
    {
        let page = page.unwrap().path();
        let Ok(text) = std::fs::read_to_string(&page) else { continue };
        let of = |kind| text.split("```").filter_map(move |part| part.strip_prefix(kind));
        let folder = Folder::new();
        folder.write("network.json", &folder.read("oscillator.json"));
        of("json\n").for_each(|json| folder.write("machine.json", json));
        std::fs::create_dir_all(folder.path().join("firmware/src")).unwrap();
        for script in of("sh\n").filter(|script| !script.contains("cargo ")) {
            let mut shell = Command::new("sh");
            shell.args(["-ec", script]).env("PATH", &path).current_dir(folder.path());
            let output = shell.output().unwrap();
            let message = String::from_utf8_lossy(&output.stderr);
            assert!(output.status.success(), "{}:\n{script}{message}", page.display());
            blocks += 1;
        }
    }
    assert!(blocks >= 15, "only {blocks} blocks were found");
}
