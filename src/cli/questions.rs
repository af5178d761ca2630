//! Asks the person at the terminal.

use std::io::{IsTerminal, Write};

use anyhow::{Result, ensure};

use crate::text::{Language, half_width, plain, say};

pub fn tell(message: &str) {
    println!("{}", plain(message));
}

pub fn ask(question: &str) -> Result<String> {
    print!("{} ", plain(question));
    std::io::stdout().flush()?;
    let mut answer = String::new();
    ensure!(
        std::io::stdin().read_line(&mut answer)? > 0,
        "\n{}",
        plain(&say!(Language::of_system(), "setup-no-answer"))
    );
    Ok(answer.trim().to_owned())
}

/// What is typed does not show.
pub fn ask_secret(question: &str) -> Result<String> {
    if !std::io::stdin().is_terminal() {
        return ask(question);
    }
    Ok(rpassword::prompt_password(format!("{} ", plain(question)))?.trim().to_owned())
}

/// Lists `options` by number. Enter picks the first; `other` may make sense of an answer that is no number.
pub fn choose<T: Clone>(question: &str, options: &[(String, T)], other: impl Fn(&str) -> Option<T>) -> Result<T> {
    tell(question);
    for (number, (label, _)) in (1..).zip(options) {
        println!("  {number}. {label}");
    }
    loop {
        let answer = ask(&say!(Language::of_system(), "setup-choose", count = options.len()))?;
        let place = if answer.is_empty() {
            Some(0)
        } else {
            half_width(&answer).parse::<usize>().ok().map(|number| number.wrapping_sub(1))
        };
        let chosen = place.map_or_else(|| other(&answer), |place| options.get(place).map(|(_, value)| value.clone()));
        if let Some(value) = chosen {
            return Ok(value);
        }
    }
}
