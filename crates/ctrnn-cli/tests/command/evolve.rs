//! `ctrnn evolve`

use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use ctrnn_core::Network;
use ctrnn_experiments::{Multiplication, TMaze, Task, Walker};
use serde_json::Value;

use crate::folder::{Folder, assert_near};

fn fitness_of(task: &dyn Task, folder: &Folder, name: &str) -> f64 {
    task.assess(&Network::load(folder.path().join(name)).unwrap()).unwrap().fitness
}

/// Polls `condition`. On a timeout, or if `child` exits first, the test fails.
fn wait_until(child: &mut Child, mut condition: impl FnMut() -> bool) {
    let start_time = Instant::now();
    loop {
        let has_exited = child.try_wait().unwrap().is_some();
        if condition() {
            return;
        }
        if has_exited || start_time.elapsed() > Duration::from_secs(120) {
            child.kill().unwrap();
            panic!("the command did not reach the expected state");
        }
        std::thread::sleep(Duration::from_millis(1));
    }
}

/// Starts the command, and waits until it has written its first checkpoint, `run`.
fn start(folder: &Folder, arguments: &str) -> Child {
    let mut command = folder.command(arguments);
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    wait_until(&mut child, || folder.path().join("run").exists());
    child
}

#[cfg(unix)]
fn send_signal(child: &Child, name: &str) {
    let script = format!("kill -{name} {}", child.id());
    assert!(std::process::Command::new("sh").args(["-c", &script]).status().unwrap().success());
}

#[test]
fn cusp_learning_saves_the_cusp() {
    let folder = Folder::new();
    let result = folder.json("evolve cusp --seed 3 -o best.json --plot cusp.svg");
    assert_near(&result["fitness"], 0.0, 1e-9);
    assert_eq!(result["stop"], "target");
    let best: Value = serde_json::from_str(&folder.read("best.json")).unwrap();
    assert_near(&best["drive"][0], -2.0, 1e-5);
    assert_near(&best["weights"][0][0], 4.0, 1e-5);
    assert!(folder.read("cusp.svg").contains("folds"));
    assert!(folder.output("evolve cusp").contains("weight               4\n"));
}

#[test]
fn the_seed_fixes_the_run_at_any_number_of_threads() {
    let folder = Folder::new();
    let run = |rest: &str| folder.json(&format!("evolve t-maze --evaluations 600 {rest}"));
    let result = run("--threads 1 -o one.json --plot maze.svg");
    assert_eq!(result, run("--threads 4 -o four.json"));
    assert_eq!(folder.read("one.json"), folder.read("four.json"));
    assert_ne!(result["fitness"], run("--seed 1")["fitness"]);
    assert_eq!(result["evaluations"], 600);
    assert_eq!(result["fitness"], fitness_of(&TMaze::default(), &folder, "one.json"));
    assert!(folder.read("maze.svg").contains("walls"));
}

#[test]
fn the_walker_reports_the_saved_networks_fitness_and_plots_its_gait() {
    let folder = Folder::new();
    let result = folder.json("evolve walker --evaluations 3000 -o best.json --plot gait.svg");
    assert_eq!(result["fitness"], fitness_of(&Walker::default(), &folder, "best.json"));
    assert!(result["fitness"].as_f64().unwrap() > 0.05, "{result}");
    assert!(folder.read("gait.svg").contains("leg angle"));
}

#[test]
fn a_fit_recovers_the_network_that_was_simulated() {
    let folder = Folder::new();
    folder.output("simulate oscillator.json --time 60 --every 0.5 -o run.csv");
    let fit = "evolve fit run.csv --evaluations 3000 --checkpoint run";
    assert_near(&folder.json(&format!("{fit} -o best.json --plot fit.svg"))["fitness"], 0.0, 1e-3);
    let best: Value = serde_json::from_str(&folder.read("best.json")).unwrap();
    assert_near(&best["weights"][1][0], -1.0, 1e-2);
    assert!(folder.read("fit.svg").contains("data and fit"));

    folder.output("simulate oscillator.json --time 50 --every 0.5 -o run.csv");
    folder.refuses(fit, "the checkpoint is of another search");
    folder.refuses("evolve fit run.csv -o run.csv", "two purposes");
    folder.refuses("evolve fit run.csv --neurons 1", "run.csv: neurons");
    folder.refuses("evolve fit missing.csv", "missing.csv");
    folder.refuses("evolve fit", "DATA.csv");
    folder.refuses("evolve walker run.csv", "only fit");
}

#[cfg(unix)]
#[test]
fn ctrl_c_keeps_the_best_and_a_killed_run_resumes_to_the_same_result() {
    let folder = Folder::new();
    let plain = "evolve multiplier --evaluations 60000 --threads 1 --json";
    let resuming = format!("{plain} --checkpoint run -o best.json");

    let child = start(&folder, &resuming);
    send_signal(&child, "INT");
    let output = child.wait_with_output().unwrap();
    let early: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert!(output.status.success() && early["stop"] == "interrupted", "{early}");
    assert_eq!(early["fitness"], fitness_of(&Multiplication, &folder, "best.json"));

    for milliseconds in [0, 3, 30] {
        let mut child = start(&folder, &resuming);
        std::thread::sleep(Duration::from_millis(milliseconds));
        child.kill().unwrap();
        child.wait().unwrap();
    }
    assert_eq!(folder.output(&resuming), folder.output(&format!("{plain} -o unbroken.json")));
    assert_eq!(folder.read("best.json"), folder.read("unbroken.json"));
}

#[test]
fn without_an_output_file_the_network_is_printed() {
    let directory = Folder::new();
    assert!(directory.json("evolve cusp -o best.json").get("network").is_none());
    let expected = Network::load(directory.path().join("best.json")).unwrap();
    let from_json = directory.json("evolve cusp")["network"].to_string();
    let from_text = directory.output("evolve cusp").lines().last().unwrap().to_owned();
    for text in [from_json, from_text] {
        assert_eq!(serde_json::from_str::<Network>(&text).unwrap(), expected);
    }
}

#[test]
fn a_search_with_no_feasible_candidate_exits_with_1_and_writes_nothing() {
    let directory = Folder::new();
    let (code, output, message) = directory.run("evolve multiplier --evaluations 1 -o best.json");
    assert!(code == Some(1) && message.contains("no feasible candidate"), "{message}");
    assert!(output.is_empty() && !directory.path().join("best.json").exists());
}

#[test]
fn a_failed_write_in_mid_search_keeps_the_best_network() {
    // In the second case the output cannot be written either.
    for output_path in ["best.json", "disk/best.json"] {
        let directory = Folder::new();
        let join = |name| directory.path().join(name);
        std::fs::create_dir(join("disk")).unwrap();
        let endless = "evolve walker --evaluations 1000000000000 --threads 1 --json";
        let mut command =
            directory.command(&format!("{endless} --checkpoint disk/run -o {output_path}"));
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        // The second write has a population, and is larger than the first.
        wait_until(&mut child, || join("disk/run").metadata().is_ok_and(|file| file.len() > 5000));
        std::fs::rename(join("disk"), join("unmounted")).unwrap();
        let output = child.wait_with_output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(2) && message.contains("disk/"), "{message}");
        let result: Value = serde_json::from_slice(&output.stdout).unwrap();
        if output_path != "best.json" {
            directory.write("best.json", &result["network"].to_string());
        }
        assert_eq!(result["fitness"], fitness_of(&Walker::default(), &directory, "best.json"));
    }
}

#[cfg(unix)]
#[test]
fn a_signal_during_a_fits_descents_saves_the_best_so_far() {
    let directory = Folder::new();
    directory.output("simulate oscillator.json --time 600 --every 0.2 -o run.csv");
    for signal in ["INT", "TERM"] {
        // The search is one batch, and the descents of 20 neurons would take minutes.
        let fit = "evolve fit run.csv --neurons 20 --evaluations 8 --threads 1 --json";
        let mut child = start(&directory, &format!("{fit} --checkpoint run -o {signal}.json"));
        // The checkpoint grows from a few kilobytes when the search ends.
        let path = directory.path().join("run");
        wait_until(&mut child, || path.metadata().is_ok_and(|file| file.len() > 100_000));
        send_signal(&child, signal);
        let output = child.wait_with_output().unwrap();
        let result: Value = serde_json::from_slice(&output.stdout).unwrap();
        assert!(output.status.success() && result["stop"] == "interrupted", "{result}");
        let network = Network::load(directory.path().join(format!("{signal}.json"))).unwrap();
        assert_eq!(network.neurons(), 20);
        std::fs::remove_file(path).unwrap();
    }
}

/// Runs the manual's script with stand-ins for `mpirun` and `scontrol`.
#[cfg(unix)]
#[test]
#[ignore = "needs a shell and the manual"]
fn the_slurm_script_requeues_its_job_only_on_the_time_limits_signal() {
    let page = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/optimise.md");
    let page = std::fs::read_to_string(page).unwrap();
    let block = page.split("```").find(|block| block.contains("#SBATCH")).unwrap();
    assert!(block.contains("#SBATCH --signal=B:USR1@") && block.contains("#SBATCH --requeue"));
    for (mpirun, expected_log, expected_code) in [
        ("sleep 1; kill -USR1 $$; sleep 1", "requeue 42\n", None),
        ("return 0", "", Some(0)),
        ("return 3", "", Some(3)),
    ] {
        let stand_ins = format!("mpirun() {{ {mpirun}; }}; scontrol() {{ echo \"$@\"; }}");
        let script = format!("{stand_ins}\n{}", block.strip_prefix("sh\n").unwrap());
        let mut shell = std::process::Command::new("sh");
        let output = shell.args(["-c", &script]).env("SLURM_JOB_ID", "42").output().unwrap();
        assert_eq!(String::from_utf8_lossy(&output.stdout), expected_log);
        assert!(expected_code.is_none() || output.status.code() == expected_code);
    }
}

#[test]
fn a_checkpoint_of_another_search_is_refused_and_kept() {
    let folder = Folder::new();
    folder.json("evolve cusp --checkpoint run");
    let bytes = || std::fs::read(folder.path().join("run")).unwrap();
    let before = bytes();
    folder.refuses("evolve t-maze --checkpoint run", "its task is cusp, not t-maze");
    folder.refuses("evolve cusp --seed 1 --checkpoint run", "its seed is 0, not 1");
    folder.refuses("evolve cusp --checkpoint leaky.json", "leaky.json: this is not a checkpoint");
    assert_eq!(bytes(), before);
}

#[test]
fn what_would_lose_the_result_is_refused_before_the_search() {
    let folder = Folder::new();
    let endless = "evolve t-maze --evaluations 1000000000000";
    folder.refuses(&format!("{endless} -o missing/best.json"), "missing/best.json");
    folder.refuses(&format!("{endless} --plot ."), ".: ");
    folder.refuses(&format!("{endless} -o same --checkpoint ./same"), "two purposes");
    folder.refuses("evolve cusp --evaluations 0", "--evaluations");
    folder.refuses("evolve cusp --threads -1", "--threads");
    folder.refuses("evolve maze", "t-maze");
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 2);
}
