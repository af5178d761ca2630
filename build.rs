//! Builds the canvas for embedding, and sets how the program is linked.

use std::env::{var, var_os};
use std::error::Error;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, io};

const FIRST_GLIBC: (u32, u32) = (2, 36);
const FIRST_NODE: u32 = 26;
const NPM: &str = if cfg!(windows) { "npm.cmd" } else { "npm" };
const LINKER_SCRIPT: &str = "hot.ld";
const LOCK_FILE: &str = "package-lock.json";
/// The app is not made from what has such a name, so a change there must not cause a build.
const UNUSED: [&str; 6] = ["node_modules", "dist", "e2e", "bench", "test-results", "playwright-report"];
const UNUSED_ENDINGS: [&str; 3] = [".test.ts", ".test.tsx", ".d.ts"];

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=build.rs");
    pack_relocations();
    order_code()?;
    let out = PathBuf::from(var_os("OUT_DIR").ok_or("Cargo has not set OUT_DIR")?);
    let mut table = String::new();
    if let Some(built) = build_canvas(&out.join("web"))? {
        for file in files_in(&built, &|_| true)? {
            let name = file.strip_prefix(&built)?.to_string_lossy().replace('\\', "/");
            writeln!(table, "({name:?}, include_bytes!({file:?})),")?;
        }
    }
    Ok(fs::write(out.join("canvas.rs"), format!("&[{table}]"))?)
}

/// Where the C library can read them so. Unpacked, they are 2 MB that each start reads, and that then count as resident.
fn pack_relocations() {
    let glibc = printed_by("getconf", "GNU_LIBC_VERSION").and_then(|printed| {
        let mut numbers = printed.trim().strip_prefix("glibc ")?.split('.').map(|number| number.parse().ok());
        numbers.next()?.zip(numbers.next()?)
    });
    if var("HOST") == var("TARGET") && glibc.is_some_and(|version| version >= FIRST_GLIBC) {
        println!("cargo::rustc-link-arg-bins=-Wl,-z,pack-relative-relocs");
    }
}

fn order_code() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed={LINKER_SCRIPT}");
    // Only there does Rust bring its own linker, which is known to read the script.
    if var("TARGET")? == "x86_64-unknown-linux-gnu" && var("PROFILE")? == "release" && !has_chosen_linker() {
        println!("cargo::rustc-link-arg-bins=-T{}", fs::canonicalize(LINKER_SCRIPT)?.display());
    }
    Ok(())
}

fn has_chosen_linker() -> bool {
    var_os("RUSTC_LINKER").is_some() || var("CARGO_ENCODED_RUSTFLAGS").is_ok_and(|flags| flags.contains("link"))
}

/// Works on a copy of `web/`, since a build may not write to its sources. Gives the folder of the result, if any.
fn build_canvas(copy: &Path) -> Result<Option<PathBuf>, Box<dyn Error>> {
    println!("cargo::rerun-if-env-changed=CARAVAN_CANVAS");
    if var("CARAVAN_CANVAS").is_ok_and(|wish| wish == "skip") {
        return Ok(None);
    }
    if let Some(lack) = lack_of_node() {
        println!("cargo::rerun-if-env-changed=PATH");
        println!("cargo::warning=The canvas is left out: {lack}. All else works.");
        println!(
            "cargo::warning=Install Node.js {FIRST_NODE} or later, run `cargo clean -p caravan`, and build again."
        );
        return Ok(None);
    }
    mirror(Path::new("web"), copy)?;
    // `npm ci` empties this folder first, so the copy is there only after an install that worked.
    let (wanted, installed) = (copy.join(LOCK_FILE), copy.join("node_modules").join(LOCK_FILE));
    if fs::read(&installed).ok() != Some(fs::read(&wanted)?) {
        npm(copy, &["ci", "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund"])?;
        fs::copy(wanted, installed)?;
    }
    npm(copy, &["run", "build"])?;
    Ok(Some(copy.join("dist")))
}

fn lack_of_node() -> Option<String> {
    let Some(version) = printed_by("node", "--version") else { return Some("Node.js was not found".to_owned()) };
    let major = version.trim_start_matches('v').split('.').next().and_then(|major| major.parse().ok());
    match major < Some(FIRST_NODE) {
        true => Some(format!("Node.js {} is too old", version.trim())),
        false => printed_by(NPM, "--version").is_none().then(|| "npm was not found".to_owned()),
    }
}

/// Makes `copy` hold what `sources` does, keeps its installed packages, and has Cargo watch what was copied.
fn mirror(sources: &Path, copy: &Path) -> Result<(), Box<dyn Error>> {
    fs::create_dir_all(copy)?;
    for old in entries(copy)?.iter().filter(|old| !old.ends_with("node_modules")) {
        if old.is_dir() { fs::remove_dir_all(old) } else { fs::remove_file(old) }?;
    }
    let is_used = |name: &str| !UNUSED.contains(&name) && !UNUSED_ENDINGS.iter().any(|end| name.ends_with(end));
    for file in files_in(sources, &is_used)? {
        // A new file matters only once one of these names it.
        println!("cargo::rerun-if-changed={}", file.display());
        let target = copy.join(file.strip_prefix(sources)?);
        fs::create_dir_all(target.parent().unwrap_or(copy))?;
        fs::write(target, fs::read(file)?)?;
    }
    Ok(())
}

fn npm(folder: &Path, arguments: &[&str]) -> Result<(), Box<dyn Error>> {
    // Cargo would read its output as instructions.
    match Command::new(NPM).args(arguments).current_dir(folder).stdout(io::stderr()).status()?.success() {
        true => Ok(()),
        false => Err(format!("`npm {}` failed. CARAVAN_CANVAS=skip builds without the canvas.", arguments.join(" ")))?,
    }
}

fn printed_by(program: &str, argument: &str) -> Option<String> {
    let output = Command::new(program).arg(argument).output().ok().filter(|output| output.status.success())?;
    String::from_utf8(output.stdout).ok()
}

/// In order, so that two builds give the same program.
fn entries(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}

fn files_in(folder: &Path, is_wanted: &dyn Fn(&str) -> bool) -> io::Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for path in entries(folder)? {
        if is_wanted(&path.file_name().unwrap_or_default().to_string_lossy()) {
            files.extend(if path.is_dir() { files_in(&path, is_wanted)? } else { vec![path] });
        }
    }
    Ok(files)
}
