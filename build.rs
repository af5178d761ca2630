//! Packs the program's relocations, where the C library can read them so. Unpacked, they are 2 MB that each start
//! reads, and that then count as resident.

use std::env::var;
use std::process::Command;

const FIRST_GLIBC: (u32, u32) = (2, 36);

fn glibc() -> Option<(u32, u32)> {
    let printed = String::from_utf8(Command::new("getconf").arg("GNU_LIBC_VERSION").output().ok()?.stdout).ok()?;
    let mut numbers = printed.trim().strip_prefix("glibc ")?.split('.').map(|number| number.parse().ok());
    numbers.next()?.zip(numbers.next()?)
}

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if var("HOST") == var("TARGET") && glibc().is_some_and(|version| version >= FIRST_GLIBC) {
        println!("cargo::rustc-link-arg-bins=-Wl,-z,pack-relative-relocs");
    }
}
