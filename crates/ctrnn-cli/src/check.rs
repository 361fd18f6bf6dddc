//! `ctrnn check`

use std::io::{self, Write};
use std::path::PathBuf;

use bisim::Certificate;
use serde_json::json;

use crate::console::{Console, spinner};
use crate::failure::{Failure, Result};

/// Check a certificate: recompute its δ from its networks, question and proof, and state its claim
#[derive(clap::Args)]
#[command(after_help = "Example:\n  ctrnn check certificate.json")]
pub struct Check {
    /// A file that `compare --certificate` wrote
    certificate: PathBuf,
}

impl Check {
    pub fn run(self, console: &mut Console) -> Result {
        let certificate = Certificate::load(&self.certificate)?;
        let spinner = spinner("checking");
        let verdict = certificate.verify();
        drop(spinner);

        let (bound, claimed) = (verdict.as_ref().ok(), certificate.claimed());
        let (delta, trivial) = bound.map(|bound| (bound.delta, bound.trivial)).unzip();
        let statement = certificate.statement();
        let mut result = json!({ "valid": delta.is_some(), "delta": delta, "trivial": trivial, "claimed": claimed, "claim": statement });
        match &certificate {
            Certificate::Pair(claim) => {
                result["question"] = json!(claim.question);
                result["program"] = json!(claim.program);
            }
            Certificate::Chain(claim) => {
                result["questions"] = claim.links.iter().map(|link| json!(link.question)).collect();
            }
            _ => {}
        }
        if let Err(error) = &verdict {
            result["reason"] = error.to_string().into();
        }
        let printed = console.print(&result, |out| {
            match delta {
                Some(delta) => writeln!(out, "valid: δ = {delta:?} is proved")?,
                None => writeln!(out, "not valid: δ = {claimed:?} is not proved")?,
            }
            write_claim(out, &statement, trivial == Some(true))
        });
        // A closed pipe ends in success, so it must not outrank a rejection.
        let rejected = |error| Failure::No(format!("{}: {error}", self.certificate.display()));
        verdict.map_err(rejected).and(printed)
    }
}

/// Writes what δ bounds, and whether it is trivial, beneath the line that gives δ.
pub fn write_claim(out: &mut dyn Write, statement: &str, is_trivial: bool) -> io::Result<()> {
    if is_trivial {
        writeln!(out, "  This bound is trivial: the activation's range alone implies it.")?;
    }
    statement.lines().try_for_each(|line| writeln!(out, "  {line}"))
}
