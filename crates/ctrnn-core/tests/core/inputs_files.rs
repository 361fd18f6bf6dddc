use ctrnn_core::Inputs;
use ctrnn_core::files::parse_inputs;
use ndarray::array;

#[test]
fn a_table_reads_the_same_however_it_was_typed() {
    let expected = Inputs::table([0.0, 1.5], array![[0.25, -1.0], [2.0, 0.5]]).unwrap();
    for text in [
        "time,a,b\n0,0.25,-1\n1.5,2,0.5\n",
        "0,0.25,-1\r1.5,2,0.5",
        "Run 3, left arm\r\n\r\ntime;a;b\r\n0;0,25;-1\r\n;;\r\n1,5;2;0,5\r\n;;\r\n",
        "t\ta\tb\n0\t0.25\t-1\n1.5\t2\t0.5\n",
        "# sensors\n 0    0.25  -1\n 1.5  2      0.5\n",
        "\"time\",\"a\",\"b\"\n\"0\",\"0,25\",\"-1\"\n\"1,5\",\"2\",\"0,5\"\n",
        "a, Time (s), b,\n0.25, 0, -1,\n2, 1.5, 5e-1,\n",
        "Run,3\nnote,time,a,b\n,s,V,V\nok,0,0.25,-1\nok,1.5,2,0.5\n",
        ",time,a,b\n0,0,0.25,-1\n1,1.5,2,0.5\n",
        "\u{feff}0,0.25,-1\n1.5,2,0.5\n",
        "2024\ntime,a,b\n0,0.25,-1\n1.5,2,0.5\n",
        "3 trials\nseconds a b\n0 0.25 -1\n1.5 2 0.5\n",
        "2024;left arm\nseconds;a;b\n0;0,25;-1\n1,5;2;0,5\n",
        "0 0,25 -1\n1,5 2 0,5\n",
        "time,a,b,note\n0,0.25,-1,\"two\nlines\"\n1.5,2,0.5,\"stop; 3 4 5 | x\"\n",
        "time,input1,input0\n0,-1,0.25\n1.5,0.5,2\n",
        "# saved today\n# a,time,b\n0.25,0,-1\n2,1.5,0.5\n",
        "# the time column\n0 0.25 -1\n1.5 2 0.5\n",
        "\"\",\"time\",\"a\",\"b\"\n\"1\",0,0.25,-1\n\"2\",1.5,2,0.5\n",
        ",Unnamed: 0,index,time,a,b\n0,4,7,0,0.25,-1\n1,9,8,1.5,2,0.5\n",
        ",a,b\n0,0.25,-1\n1.5,2,0.5\n",
        "a,t (s),b\n0.25,0,-1\n2,1.5,0.5\n",
        "T,time,time_left\n0.25,0,-1\n2,1.5,0.5\n",
        "time (s) input1 [V] input0 [V]\n0 -1 0.25\n1.5 0.5 2\n",
        "time,input2,input1\n0,-1,0.25\n1.5,0.5,2\n",
        "time,input_right,input_left\n0,0.25,-1\n1.5,2,0.5\n",
        "time,input0,b\n0,0.25,-1\n1.5,2,0.5\n",
    ] {
        assert_eq!(parse_inputs(text).unwrap(), expected, "{text:?}");
    }
}

#[test]
fn a_bad_table_names_the_line() {
    for (text, expected) in [
        ("time,a\n", "no row holds numbers"),
        ("time,a\n0,1\n\n1,x\n", "line 4: column 2 holds \"x\""),
        ("time,a\n0,NaN\n", "line 2: column 2 holds \"NaN\""),
        ("time,a,b\n0,1,2\n1,,2\n", "line 3: column 2 is empty"),
        ("time,a\n0,1\n2,1\n1,1\n", "line 4: the time is 1.0"),
        ("time,a\nn/a,1\n0,1\n", "line 2: column 1 holds \"n/a\""),
        ("0\t1,200\n0.5\t1\n", "ambiguous"),
        ("time,a\n0,1\n#DIV/0!,2\n3,1\n", "line 3: column 1 holds \"#DIV/0!\""),
        ("time,a\n0,1\n1,2\nend of data\n", "line 4: column 1 holds \"end of data\""),
        ("time,a\n0,1\ntime,a\n1,2\n", "line 3: column 1 holds \"time\""),
        ("time,a,note\n0,1,\"5 inch\n1,2,x\n", "line 2: a quotation mark is not closed"),
        ("time,a\n0,0,5\n1,1,5\n", "line 2: the row has 3 cells, but the header has 2"),
        ("time,a\n0,\"1,200\"\n1,900\n", "may mark thousands"),
        ("time,a\n5,1\n", "line 2: the time is 5.0"),
        (",clock,a\n0,0,2\n1,0.5,4\n", "column 1 may be the time, or only number the rows"),
        ("   time a\n0 0 2\n1 0.5 4\n", "line 2: the row has 3 cells, but the header has 2"),
        ("time,a,time,b\n0,1,0,2\n", "columns 1 and 3 are both headed as the time"),
        ("time,input1,input0,b\n0,1,2,3\n", "column 2 is headed \"input1\", but would be input 0"),
        ("time,input0,input2\n0,1,2\n", "column 3 is headed \"input2\""),
        ("time,input0,input1,input2\n0,1,,2\n", "line 2: column 3 is empty"),
    ] {
        let message = parse_inputs(text).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}
