//! Headers of CSV files, and the roles of their columns.

use ctrnn_core::Inputs;
use ctrnn_core::Signal::{Output, State};
use ctrnn_core::files::{ColumnRoles, InputsFile, RecordingsFile, parse_inputs, parse_recordings};
use ndarray::array;
use rand::rngs::ChaCha8Rng;
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, SeedableRng};

fn parse_roles(text: &str) -> ColumnRoles {
    text.parse().unwrap()
}

#[test]
fn headers_of_numpy_pandas_r_and_matlab_read() {
    // Every column rises, so only the header can identify the time.
    let expected = Inputs::table([0.0, 1.5], array![[0.0, -1.0], [2.0, 0.5]]).unwrap();
    for text in [
        "# seconds,input1,input0\n0,-1,0\n1.5,0.5,2\n",
        "# seconds,input1,input0\n0 -1 0\n1.5 0.5 2\n",
        "# seconds input1 input0\n0,-1,0\n1.5,0.5,2\n",
        "Title\n# columns: clock input1 input0\n# s V V\n0 -1 0\n1.5 0.5 2\n",
        "% a b time\n0 -1 0\n2 0.5 1.5\n",
        "#\ta\tb\tt_ms\n0\t-1\t0\n2\t0.5\t1.5\n",
        "a,b,timestamp\n0,-1,0\n2,0.5,1.5\n",
        "input1,input0,elapsed\n-1,0,0\n0.5,2,1.5\n",
        "time,input1,input0\nseconds,V,V\n0,-1,0\n1.5,0.5,2\n",
        "\"\",\"seconds\",\"a\",\"b\"\n\"1\",0,0,-1\n\"2\",1.5,2,0.5\n",
        "\"\",\"seconds\",\"a\",\"b\"\n\"start\",0,0,-1\n\"end\",1.5,2,0.5\n",
        "0,1,time\n0.0,-1.0,0.0\n2.0,0.5,1.5\n",
        "timestamp,seconds,a,b\n12:00:00,0,0,-1\n12:00:01,1.5,2,0.5\n",
    ] {
        assert_eq!(
            parse_inputs(text).unwrap_or_else(|e| panic!("{text:?}: {e}")),
            expected,
            "{text:?}"
        );
    }

    let expected = Inputs::table([0.0, 2.0], array![[1.0], [0.0]]).unwrap();
    for text in [
        "0,1\n0.0,1.0\n2.0,0.0\n",
        "Title,\n0,1\n0.0,1.0\n2.0,0.0\n",
        "0,1\n2,0\n",
        "clock,light\n0,1\n2,0\n",
    ] {
        assert_eq!(parse_inputs(text).unwrap(), expected, "{text:?}");
    }
    assert_eq!(parse_inputs("u,time,\n5,0,1\n6,1,2\n7,2,3\n").unwrap().at(1.0), [6.0]);
    assert_eq!(parse_inputs("time;u\n0;1.250\n0.5;0\n").unwrap().at(0.0), [1.25]);
}

#[test]
fn ambiguous_headers_name_the_cause() {
    for (text, expected) in [
        ("a,b,c\n0,2,0\n3,4,1\n", "ambiguous: column 1 (\"a\") and column 2 (\"b\") both rise"),
        ("# a b c\n0 2 0\n3 1 1\n", "column 1 (\"a\") and column 3 (\"c\") both rise"),
        ("a,b,clock\n0,2,0\n0,1,1\n", "does not rise, but column 3 (\"clock\") does"),
        ("clock,T\n0,0\n0.5,20\n", "both rise"),
        ("a,clock\n0,0\n", "both rise"),
        ("0,1\n0.5,0.25\n1.0,0.5\n", "line 1: the row 0, 1, … is ambiguous"),
        (",0,1\n0,0.0,1.0\n1,0.5,0.0\n", "column 1 may be the time, or only number the rows"),
        (",clock,a\n0,0,1\n4,0.5,0\n", "both rise"),
        ("\"clock\" \"a\"\n\"0\" 0 1\n\"4\" 0.5 0\n", "row names included"),
        ("\"seconds\",\"a\"\n\"1\",0,1\n\"2\",0.5,0\n", "row names included"),
        ("left sensor time\n0 0\n1 2\n", "the header has 3"),
        ("time;a\n0;1\n1.500;0\n", "line 3: column 1 holds \"1.500\", whose point is ambiguous"),
        ("time;a\n0;1\n1,500;0\n", "whose comma is ambiguous"),
        ("time,u1,u0\n0,1,2\n", "column 2 (\"u1\") is before column 3 (\"u0\")"),
        ("time,a\n12:00,1\n", "line 2: column 1 holds \"12:00\""),
        ("clock,a\nn/a,1\n0,0\n", "line 2: column 1 holds \"n/a\""),
    ] {
        let message = parse_inputs(text).expect_err(text).to_string();
        assert!(message.contains(expected), "{text:?}: {message}");
    }
}

#[test]
fn random_layouts_read_correctly_or_are_rejected_with_and_without_a_comment_mark() {
    let rng = &mut ChaCha8Rng::seed_from_u64(3);
    let mut accepted_count = 0;
    for _ in 0..3000 {
        let time_heading =
            *["time", "t", "seconds", "timestamp", "clock", "T"].choose(rng).unwrap();
        let headings = *[["input0", "input1"], ["a", "b"]].choose(rng).unwrap();
        let times = [0.0, 0.5, 2.0];
        let values = ndarray::Array2::from_shape_simple_fn((3, 2), || {
            f64::from(rng.random_range(-3..9)) / 2.0
        });
        let make_column = |heading: &str, cells: Vec<f64>| -> Vec<String> {
            [heading.to_owned()].into_iter().chain(cells.iter().map(|x| format!("{x:?}"))).collect()
        };
        let mut columns: Vec<_> = (0..2)
            .map(|input| make_column(headings[input], values.column(input).to_vec()))
            .collect();
        if headings[0] == "input0" {
            columns.shuffle(rng);
        }
        let time_index = rng.random_range(0..3);
        columns.insert(time_index, make_column(time_heading, times.to_vec()));
        let delimiter = *[",", ";", "\t", " "].choose(rng).unwrap();
        let write_row = |row: usize| {
            columns.iter().map(|column| &*column[row]).collect::<Vec<_>>().join(delimiter) + "\n"
        };
        let text: String = (0..4).map(write_row).collect();

        let result = parse_inputs(&text).ok();
        assert_eq!(parse_inputs(&format!("# {text}")).ok(), result, "{text:?}");
        let expected = Inputs::table(times, values).unwrap();
        match result {
            Some(inputs) => {
                assert_eq!(inputs, expected, "{text:?}");
                accepted_count += 1;
            }
            None => assert!(["seconds", "clock", "T"].contains(&time_heading), "{text:?}"),
        }
        let assigned = InputsFile::parse(&text, &parse_roles(&format!("{time_heading}=time")));
        assert_eq!(assigned.unwrap().inputs, expected, "{text:?}");
    }
    assert!(accepted_count > 2000, "{accepted_count}");
}

#[test]
fn commented_header_names_a_recording_whose_time_is_seconds() {
    let recordings = parse_recordings("# seconds,state0,input0\n0,0,1\n1,0.632,1\n2,0.865,0\n");
    let [recording] = &recordings.unwrap()[..] else { panic!("expected one recording") };
    assert_eq!((recording.signals(), recording.times()), (&[State(0)][..], &[0.0, 1.0, 2.0][..]));
    assert_eq!((recording.inputs().at(1.0), recording.inputs().at(2.0)), (vec![1.0], vec![0.0]));
}

#[test]
fn recording_roles_do_not_depend_on_values() {
    for force in [0.999, 1.001] {
        let text = format!(
            "run,time,x,theta,force\nA,0,0.1,0.2,0.5\nA,1,0.3,0.4,{force}\nB,0,0,0,0\nB,1,1,1,1\n"
        );
        let message = parse_recordings(&text).unwrap_err().to_string();
        assert!(message.contains("no role is given for column 3 (\"x\"), column 4"), "{message}");
        for (roles, signals, inputs, mapping) in [
            (
                "theta=input0,x=input1,force=output0",
                &[Output(0)][..],
                &[0.2, 0.1][..],
                "run time x=input1 theta=input0 force=output0",
            ),
            (
                "*=state",
                &[State(0), State(1), State(2)],
                &[],
                "run time x=state0 theta=state1 force=state2",
            ),
            (
                "X=ignore,5=state0,*=output",
                &[Output(1), State(0)],
                &[],
                "run time x=ignore theta=output1 force=state0",
            ),
        ] {
            let file = RecordingsFile::parse(&text, &parse_roles(roles)).unwrap();
            let [first, _] = &file.recordings[..] else { panic!("expected two recordings") };
            assert_eq!((first.signals(), &*first.inputs().at(0.0)), (signals, inputs));
            let columns: Vec<_> = file.columns.iter().map(ToString::to_string).collect();
            assert_eq!(columns.join(" "), mapping);
        }
    }
    assert!(parse_recordings("0 0 1\n1 0.5 -2").is_err());
    let file = RecordingsFile::parse("X,time,a\n1,0,2\n2,0.1,2\n3,0.2,2", &parse_roles("*=output"));
    assert_eq!(file.unwrap().recordings[0].signals(), [Output(0)]);
    let message = parse_recordings("time,state0,state1\n0,1,2 mV\n1,1,3 mV\n").unwrap_err();
    assert!(message.to_string().contains("column 3 holds \"2 mV\""), "{message}");
}

#[test]
fn invalid_roles_name_the_cause() {
    for (roles, expected) in [
        ("a", "expected COLUMN=ROLE"),
        ("a=state", "\"state\" is not a role"),
        ("*=time", "expected *=state"),
        ("c=input0", "\"c\" is neither a heading nor a column number from 1 to 3"),
        ("a=input0,2=input1", "column 2 (\"a\") is assigned two roles"),
        ("a=time,b=time", "columns 2 and 3 are both assigned the time"),
        ("a=input1", "would be input 0"),
        ("a=input0,b=input0", "would be input 1"),
        ("a=input0,b=state0", "column 3 (\"b\") must have the role"),
    ] {
        let result = roles.parse().and_then(|roles| InputsFile::parse("time,a,b\n0,1,2\n", &roles));
        let message = result.expect_err(roles).to_string();
        assert!(message.contains(expected), "{roles}: {message}");
    }
}
