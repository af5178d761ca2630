//! Asks the person at the terminal.

use std::io::{IsTerminal, Write};

use anyhow::{Result, ensure};

use crate::text::{half_width, tell};

pub fn ask(question: &str) -> Result<String> {
    print!("{question} ");
    std::io::stdout().flush()?;
    let mut answer = String::new();
    ensure!(std::io::stdin().read_line(&mut answer)? > 0, "\n{}", tell!("setup-no-answer"));
    Ok(answer.trim().to_owned())
}

/// What is typed does not show.
pub fn ask_secret(question: &str) -> Result<String> {
    if !std::io::stdin().is_terminal() {
        return ask(question);
    }
    Ok(rpassword::prompt_password(format!("{question} "))?.trim().to_owned())
}

/// Lists `options` by number. Enter picks the first; `other` may make sense of an answer that is no number.
pub fn choose<T: Clone>(question: &str, options: &[(String, T)], other: impl Fn(&str) -> Option<T>) -> Result<T> {
    println!("{question}");
    for (number, (label, _)) in (1..).zip(options) {
        println!("  {number}. {label}");
    }
    loop {
        let answer = ask(&tell!("setup-choose", count = options.len()))?;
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
