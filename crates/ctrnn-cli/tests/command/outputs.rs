//! Closed pipes, full disks, interruptions, and outputs with bad names.

use std::fs::{self, File};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};

use crate::folder::Folder;

/// Those that name `out` write that file.
const COMMANDS: [&str; 22] = [
    "--help",
    "simulate oscillator.json --time 100 --every 0.01",
    "simulate oscillator.json --time 1 --every 0.1 -o out",
    "simulate many.jsonl --time 1 --plot out",
    "bench leaky.json --time 0.1",
    "analyse oscillator.json --plot out",
    "compile leaky.json --range -1:1 -o out",
    "encode interpreter.json leaky.json",
    "decode interpreter.json program.txt -o out",
    "compose leaky.json leaky.json -o out",
    "circuit nand -o out",
    "stack copy --stacks 01 -o out",
    "compare leaky.json leaky.json --start 0:0 --input-range 0:0 --budget 0.05 --certificate out",
    "compare leaky.json leaky.json --start 0:0 --input-range 0:0 --budget 0.05 --plot out",
    "check proof.json",
    "export leaky.json --to c -o out",
    "export leaky.json --to rust -o out",
    "sdp least.dat-s",
    "reproduce folds",
    "evolve cusp --evaluations 100 -o out",
    "evolve cusp --evaluations 100 --plot out",
    "evolve cusp --evaluations 100 --checkpoint out",
];

fn folder() -> Folder {
    let folder = Folder::new();
    folder.write("many.jsonl", &(folder.read("leaky.json") + "\n").repeat(3));
    folder.write("least.dat-s", "1\n1\n1\n1\n0 1 1 1 1\n1 1 1 1 1\n");
    folder.write("program.txt", "0.5\r\n");
    folder.output("compile leaky.json --range -1:1 -o interpreter.json");
    folder
        .output("compare leaky.json leaky.json --start 0:0 --input-range 0:0 --budget 0.05 --certificate proof.json");
    folder
}

fn closed_pipe() -> Stdio {
    std::io::pipe().unwrap().1.into()
}

fn outcome(command: &mut Command) -> (Option<i32>, String) {
    let output = command.output().unwrap();
    (output.status.code(), String::from_utf8(output.stderr).unwrap())
}

#[test]
fn standard_output_may_be_closed_or_full() {
    let folder = folder();
    for arguments in COMMANDS {
        let (code, message) = outcome(folder.command(arguments).stdout(closed_pipe()));
        assert_eq!(code, Some(0), "{arguments}: {message}");
        folder.write("out", "");
        let full = File::options().write(true).open("/dev/full").unwrap();
        let (code, message) = outcome(folder.command(arguments).stdout(full));
        assert!(code == Some(2) && message.contains("standard output"), "{arguments}: {message}");
        folder.write("out", "");
    }
}

#[test]
fn a_closed_pipe_does_not_make_a_certificate_valid() {
    let folder = folder();
    let mut certificate: Value = serde_json::from_str(&folder.read("proof.json")).unwrap();
    // More than the output's buffer holds.
    certificate["question"]["observe"] = json!(vec![0; 50_000]);
    folder.write("bad.json", &certificate.to_string());
    assert_eq!(outcome(folder.command("check bad.json --json").stdout(closed_pipe())).0, Some(1));
}

#[test]
fn a_file_that_does_not_fit_leaves_nothing_behind() {
    let folder = folder();
    let files = || fs::read_dir(folder.path()).unwrap().count();
    for arguments in COMMANDS.into_iter().filter(|arguments| arguments.ends_with(" out")) {
        let old = if arguments.contains("--checkpoint") { "" } else { "old" };
        folder.write("out", old);
        let before = files();
        let mut shell = Command::new("sh");
        shell.args(["-c", "ulimit -f 0; exec \"$0\" \"$@\"", env!("CARGO_BIN_EXE_ctrnn")]);
        let (code, message) = outcome(shell.args(arguments.split(' ')).current_dir(folder.path()));
        assert!(code == Some(2) && message.contains("out: File too"), "{arguments}: {message}");
        assert_eq!((files(), &*folder.read("out")), (before, old), "{arguments}");
    }
}

#[test]
fn no_output_replaces_an_input_or_another_output() {
    let folder = folder();
    let network = folder.read("leaky.json");
    folder.write("out", &network);
    for arguments in [
        "simulate out --time 1 -o ./out",
        "simulate leaky.json --time 1 -o out --plot out",
        "simulate interpreter.json --program out --time 1 --plot out",
        "bench out --plot out",
        "analyse out --silence 0 -o out",
        "compile out --range -1:1 -o out",
        "decode interpreter.json out -o out",
        "compose leaky.json out -o out",
        "compare leaky.json out --start 0:0 --certificate out",
        "export out --to c -o out",
    ] {
        folder.refuses(arguments, "out: one file cannot serve two purposes");
        assert_eq!(folder.read("out"), network, "{arguments}");
    }
    folder.output("simulate leaky.json --time 1 -o /dev/null --plot /dev/null");
}

#[test]
fn a_bad_name_is_refused_before_the_work() {
    let (folder, endless) = (Folder::new(), "simulate oscillator.json --time 1e12");
    folder.refuses(&format!("{endless} --plot missing/run.svg"), "missing/run.svg");
    folder.refuses(&format!("{endless} --plot run.PNG"), "written as .svg, and not as .png");
    folder.refuses(&format!("{endless} -o -"), "name a file");
    folder.refuses("circuit nand --weight 3 -o nand.json", "--weight: it is for another");
    folder.refuses("simulate leaky.json --time 1 --inputs [1]", "no such file, nor numbers");
    folder.write("two.jsonl", &(folder.read("leaky.json") + "\n").repeat(2));
    folder.refuses("analyse two.jsonl", "only simulate takes a population");
    folder.refuses("circuit nand -o nand.ns", "written as .json, and not as .ns");
}

#[test]
fn an_interrupted_run_leaves_nothing_behind() {
    let folder = Folder::new();
    folder.write("run.csv", "old");
    let has_part = || {
        let mut files = fs::read_dir(folder.path()).unwrap().flatten();
        files.any(|file| file.metadata().is_ok_and(|file| file.len() > 10_000))
    };
    for (name, number) in [("INT", 2), ("TERM", 15)] {
        let endless = "simulate oscillator.json --time 1e9 --every 100 -o run.csv";
        let mut child = folder.command(endless).spawn().unwrap();
        while !has_part() {
            assert!(child.try_wait().unwrap().is_none());
            std::thread::sleep(std::time::Duration::from_millis(5));
        }
        Command::new("sh").args(["-c", &format!("kill -{name} {}", child.id())]).status().unwrap();
        assert_eq!(child.wait().unwrap().signal(), Some(number));
        assert!(!has_part() && folder.read("run.csv") == "old");
    }
}

#[test]
fn read_only_outputs_are_rejected_and_dangling_links_are_followed() {
    let directory = folder();
    let [output, target] = ["out", "target"].map(|name| directory.path().join(name));
    let writes_output = |arguments: &&str| arguments.ends_with(" out");
    for arguments in COMMANDS.into_iter().filter(writes_output) {
        // An empty checkpoint starts a new search.
        directory.write("out", "");
        fs::set_permissions(&output, fs::Permissions::from_mode(0o444)).unwrap();
        directory.refuses(arguments, "read-only");
        assert_eq!(directory.read("out"), "", "{arguments}");
        fs::remove_file(&output).unwrap();

        symlink("target", &output).unwrap();
        directory.output(arguments);
        assert!(output.is_symlink() && target.metadata().unwrap().len() > 0, "{arguments}");
        for path in [&output, &target] {
            fs::remove_file(path).unwrap();
        }
    }
    symlink("target", &output).unwrap();
    assert_eq!(directory.run("simulate leaky.json --time 1 -o out --plot target").0, Some(2));
}

/// Starts the command through `env`, whose `disposition` flag sets the inherited signal handling.
fn spawn_with_signals(directory: &Folder, disposition: &str, arguments: &str) -> Child {
    let mut command = Command::new("env");
    command.args([disposition, env!("CARGO_BIN_EXE_ctrnn")]).args(arguments.split(' '));
    command.current_dir(directory.path()).stdout(Stdio::piped()).spawn().unwrap()
}

fn send_signal(child: &Child, name: &str) {
    let script = format!("kill -{name} {}", child.id());
    assert!(Command::new("sh").args(["-c", &script]).status().unwrap().success());
}

fn wait_until(child: &mut Child, condition: impl Fn() -> bool) {
    while !condition() {
        assert_eq!(child.try_wait().unwrap(), None);
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
}

#[test]
#[ignore = "needs a shell and GNU env"]
fn sighup_removes_the_temporary_file_unless_it_is_ignored() {
    let directory = Folder::new();
    let get_max_size = || {
        let files = fs::read_dir(directory.path()).unwrap().flatten();
        files.filter_map(|file| Some(file.metadata().ok()?.len())).max().unwrap()
    };
    let arguments = "simulate oscillator.json --time 1e9 --every 100 -o run.csv";
    for (name, number) in [("HUP", 1), ("ALRM", 14)] {
        let mut child = spawn_with_signals(&directory, "--default-signal", arguments);
        wait_until(&mut child, || get_max_size() > 10_000);
        send_signal(&child, name);
        assert_eq!(child.wait().unwrap().signal(), Some(number));
        assert_eq!(fs::read_dir(directory.path()).unwrap().count(), 2);
    }

    // As under nohup.
    let mut child = spawn_with_signals(&directory, "--ignore-signal=HUP", arguments);
    wait_until(&mut child, || get_max_size() > 10_000);
    send_signal(&child, "HUP");
    let size = get_max_size();
    wait_until(&mut child, || get_max_size() > size + 200_000);
    send_signal(&child, "TERM");
    assert_eq!(child.wait().unwrap().signal(), Some(15));
}

#[test]
#[ignore = "needs a shell and GNU env"]
fn sighup_saves_the_best_network_of_a_search() {
    let directory = Folder::new();
    let arguments = "evolve t-maze --evaluations 100000000 --checkpoint run -o best.json --json";
    let mut child = spawn_with_signals(&directory, "--default-signal", arguments);
    wait_until(&mut child, || directory.path().join("run").exists());
    send_signal(&child, "HUP");
    let output = child.wait_with_output().unwrap();
    let result: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert!(output.status.success() && result["stop"] == "interrupted", "{result}");
    assert!(directory.read("best.json").contains("weights"));
}
