//! Section 7.2 of the thesis: learning that changes the program, and no weight.

use ctrnn_core::ndarray::array;
use ctrnn_core::{Network, Parameter, Simulation};
use devo::Search;
use devo::network::{Programs, Trials};
use dma::{Compiler, Multiplier};

#[test]
fn one_interpreter_learns_several_gates_and_forgets_none() {
    let blank = Network::builder([[0.0; 2]; 2]).input_weights([[0.0; 2]; 2]).build().unwrap();
    let compiler = Compiler::new(-12.0..=12.0).input_range(0.0..=1.0).drive_range(-12.0..=12.0);
    let interpreter = compiler.compile(&blank).unwrap();
    let programs = Programs::new(&interpreter).unwrap();
    assert_eq!(programs.genome().bounds(), [(-12.0, 12.0); 10]);

    let cases = array![[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]];
    let tables = [[1.0, 1.0, 1.0, 0.0], [0.0, 1.0, 1.0, 1.0], [0.0, 1.0, 1.0, 0.0]];
    let learnt = tables.map(|table| {
        let cost = Trials::new(programs.genome(), &Simulation::new(20.0).step(0.1))
            .conditions([0, 1].map(Parameter::Input), cases.clone())
            .score_ends(|case, end| (end.output[0] - table[case]).powi(2));
        let search = Search::new(programs.genome().bounds()).target(5e-4);
        programs.program(&search.run(cost.unwrap()).unwrap().best).unwrap()
    });
    for (program, table) in learnt.iter().zip(tables) {
        let machine = interpreter.programmed(program).unwrap().unreduced();
        for (inputs, truth) in cases.outer_iter().zip(table) {
            let end = Simulation::new(20.0).inputs(inputs.to_vec()).run(&machine).unwrap();
            assert!((end.output[0] - truth).abs() < 0.1, "{table:?} at {inputs}: {}", end.output);
        }
    }
}

#[test]
fn scoring_the_interpreter_makes_up_for_a_poor_multiplier() {
    let target = Network::builder([[1.0, -2.0], [3.0, 0.5]]).drive([0.5, -1.0]).build().unwrap();
    let compiler = Compiler::new(-5.0..=5.0).multiplier(Multiplier::Q1.lambda(2.0));
    let interpreter = compiler.row_inputs(true).compile(&target).unwrap();
    let run = Simulation::new(10.0).tolerance(1e-6);
    let wanted = run.run(&target).unwrap().state;
    let miss = |machine: &dma::Programmed| {
        let gap = run.run(machine).unwrap().state - &wanted;
        gap.dot(&gap).sqrt()
    };
    let programs = Programs::new(&interpreter).unwrap();
    let search = Search::new(programs.genome().bounds()).evaluations(3000).target(5e-4);
    let evolved = programs.program(&search.run(programs.cost(miss)).unwrap().best).unwrap();
    assert_eq!(evolved.len(), 6);
    let [encoded, evolved] = [interpreter.encode(&target).unwrap(), evolved]
        .map(|program| miss(&interpreter.programmed(&program).unwrap().unreduced()));
    assert!(evolved < encoded / 10.0, "{evolved} against {encoded}");
    assert!(programs.program(&[6.0; 4]).is_err() && programs.program(&[0.0]).is_err());
}
