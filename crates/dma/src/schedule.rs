//! Programs that take over at set times.

use ctrnn_core::{Inputs, Place};
use ndarray::Array2;

use crate::error::check_limit;
use crate::layout::check_program;
use crate::{Error, Interpreter};

/// The most numbers in a table of data and programs. Past it, they are put together on demand.
const MAX_TABLE: usize = 1 << 22;

impl Interpreter {
    /// Inputs that run each program from its time until the next one's, beside `data`, which is 0
    /// if absent. The times must rise from 0. Q1 with row inputs cannot change its program.
    ///
    /// ```
    /// use ctrnn_core::{Network, Simulation};
    ///
    /// let interpreter = dma::Compiler::new(0.0..=10.0).compile(&Network::new([[0.0]])?)?;
    /// let inputs = interpreter.schedule(&[(0.0, [0.8]), (20.0, [0.0])], None)?;
    /// let run = Simulation::new(40.0).every(20.0).inputs(inputs).trajectory(&interpreter.reprogrammable())?;
    /// assert!(run.states[[1, 0]] > 7.9 && run.states[[2, 0]].abs() < 1e-4);
    /// # Ok::<(), dma::Error>(())
    /// ```
    pub fn schedule(
        &self,
        programs: &[(f64, impl AsRef<[f64]>)],
        data: Option<Inputs>,
    ) -> Result<Inputs, Error> {
        let length = self.program_length();
        check_limit("numbers in a schedule", programs.len() as f64 * length as f64, 1 << 28)?;
        if programs.is_empty() {
            return Err(Error::Setting("a schedule needs at least one program"));
        }
        programs.iter().try_for_each(|(_, program)| check_program(program.as_ref(), length))?;
        // Q1's terms in the program alone are of the order 1/λ. They cancel only if they lag with
        // the other terms, which row inputs do not.
        let is_constant = programs.iter().all(|(_, one)| one.as_ref() == programs[0].1.as_ref());
        if !is_constant && self.anatomy.settings.row_inputs && self.multiplier().name() == "q1" {
            return Err(Error::Setting(
                "an interpreter on q1 with row inputs cannot change its program during a run: \
                 compile it without row inputs, or on q2",
            ));
        }
        let values =
            Array2::from_shape_fn((programs.len(), length), |(row, i)| programs[row].1.as_ref()[i]);
        let programs = Inputs::table(programs.iter().map(|&(time, _)| time), values)?;
        let data = data.unwrap_or_else(|| Inputs::constant(vec![0.0; self.data_inputs()]));
        Place::Field("inputs").check_length(data.count(), self.data_inputs())?;
        side_by_side(data, programs)
    }
}

fn side_by_side(left: Inputs, right: Inputs) -> Result<Inputs, Error> {
    let jumps = left.jumps(f64::INFINITY).chain(right.jumps(f64::INFINITY));
    let mut times: Vec<_> = jumps.chain([0.0]).collect();
    times.sort_by(f64::total_cmp);
    times.dedup();
    let (count, is_function) = (left.count() + right.count(), left.is_function());
    let write = move |time: f64, values: &mut [f64]| {
        let both = left.at(time).into_iter().chain(right.at(time));
        values.iter_mut().zip(both).for_each(|(place, value)| *place = value);
    };
    if is_function || times.len().saturating_mul(count) > MAX_TABLE {
        return Ok(Inputs::function(count, write).with_jumps(times));
    }
    let mut table = Array2::zeros((times.len(), count));
    for (mut row, &time) in table.rows_mut().into_iter().zip(&times) {
        write(time, row.as_slice_mut().unwrap_or_default());
    }
    Ok(Inputs::table(times, table)?)
}
