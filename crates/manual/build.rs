//! Turns the Rust blocks of each page into one test, in which a block can use what earlier ones made.
//! Doctests cannot do that, and would need hidden lines that Markdown viewers show.

use std::fmt::Write;
use std::path::Path;
use std::{env, fs};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=../../docs\ncargo::rerun-if-changed=../../README.md");
    let pages = fs::read_dir("../../docs")?.map(|entry| Ok(entry?.path()));
    let mut pages = pages.collect::<std::io::Result<Vec<_>>>()?;
    pages.push("../../README.md".into());

    let mut tests = String::new();
    for page in pages.iter().filter(|page| page.extension().is_some_and(|ending| ending == "md")) {
        let text = fs::read_to_string(page)?;
        let blocks: Vec<_> =
            text.split("```").filter_map(|part| part.strip_prefix("rust")).collect();
        if !blocks.is_empty() {
            let name = page.file_stem().unwrap_or_default().to_string_lossy();
            let name = name.to_lowercase().replace('-', "_");
            let (code, ends) = (blocks.join("{"), "}".repeat(blocks.len()));
            writeln!(
                tests,
                "#[test] fn {name}() -> Outcome {{ enter_folder(); {{ {code} {ends} Ok(()) }}"
            )?;
        }
    }
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("pages.rs"), tests)?)
}
