//! Reading recorded trajectories.

use ctrnn_core::Signal::{Output, State};
use ctrnn_core::files::{TrajectoryWriter, load_recordings, parse_recordings};
use ctrnn_core::{Recording, Sample, Simulation};
use ndarray::array;

use crate::textbook::oscillator;

#[test]
fn a_saved_trajectory_reads_back_exactly() {
    let trajectory = Simulation::new(3.0).at([0.5, 0.7, 3.0]).trajectory(&oscillator()).unwrap();
    let folder = tempfile::tempdir().unwrap();
    trajectory.save(folder.path().join("run.csv")).unwrap();
    let (read, truth) = (
        load_recordings(folder.path().join("run.csv")).unwrap(),
        Recording::of(&trajectory).unwrap(),
    );
    assert_eq!(read.len(), 1);
    assert_eq!((read[0].times(), read[0].values()), (truth.times(), truth.values()));
    assert_eq!(read[0].signals(), [State(0), State(1), Output(0), Output(1)]);
}

#[test]
fn headings_name_signals_inputs_and_runs() {
    let text = "network;Time (s);State 1;output_0;input1;input0\n0;2;-1,5;NA;7;8\n0;3;;0,5;9;10\n1;0;;0,1;0;0\n1;4;;0,2;0;0\n";
    let [first, second] = &parse_recordings(text).unwrap()[..] else { panic!("two runs") };
    assert_eq!((first.times(), first.signals()), (&[2.0, 3.0][..], &[State(1), Output(0)][..]));
    assert_eq!(first.values().mapv(|value| value.min(99.0)), array![[-1.5, 99.0], [99.0, 0.5]]);
    assert_eq!((first.inputs().at(2.9), first.inputs().at(3.0)), (vec![8.0, 7.0], vec![10.0, 9.0]));
    assert_eq!(
        (second.signals(), second.values()),
        (&[Output(0)][..], array![[0.1], [0.2]].view())
    );
}

#[test]
fn a_written_sample_loses_nothing() {
    let mut text = Vec::new();
    let mut writer = TrajectoryWriter::new(&mut text, 2).unwrap();
    writer.write(Sample { time: 0.5, state: &[0.1_f32], output: &[f32::NAN] }).unwrap();
    let error = writer.write(Sample { time: 1.0, state: &[0.0; 3], output: &[0.0; 3] });
    assert!(error.unwrap_err().to_string().contains("3 neurons"));
    assert!(text.ends_with(b"\n0.5,0.1,,NaN,\n"));
}

#[test]
fn a_bad_recording_names_the_cause() {
    for (text, expected) in [
        ("", "no row holds numbers"),
        ("time,state0\n0,1\n", "two times or more"),
        ("time\n0\n1\n", "a state or an output"),
        ("time,state0\n0,1\n1,inf\n", "line 3: column 2 holds \"inf\""),
        ("time,state0,state1\n0,1,1\n1,1\n", "line 3: column 3 is empty"),
        ("run,time,state0\n0,0,1\n0,1,1\n1,2,1\n1,2,1\n", "line 5: the time is 2.0"),
        ("time,state0,state0\n0,1,1\n1,1,1\n", "two columns"),
        ("time,state0,light\n0,1,1\n1,1,1\n", "no role is given for column 3 (\"light\")"),
        ("time,state0,input1\n0,1,1\n1,1,1\n", "input0"),
        ("time,state0,input0\n0,1,1\n1,1,\n", "line 3: column 3 is empty"),
        ("\"time\" \"a\"\n\"1\" 0 1\n\"2\" 0.5 3\n", "head every column"),
        ("state0,state1\n0,1\n1,1\n", "\"time\""),
        ("time,state99999999999999999999\n0,1\n1,1\n", "too many neurons"),
    ] {
        let message = parse_recordings(text).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}
