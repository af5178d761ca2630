//! Reads `.env`: `NAME=value` lines. Nothing is expanded, so a `$` in a key stays a `$`.

use super::layer::{Layer, VARIABLES};
use super::{BadLine, likely_meant};
use crate::text::tell;

/// They are read before this file, or by libraries, so here they would do nothing.
const ONLY_IN_ENVIRONMENT: [&str; 6] =
    ["CARAVAN_HOME", "CARAVAN_LOG", "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY"];
const QUOTES: [(char, char); 4] = [('"', '"'), ('\'', '\''), ('“', '”'), ('‘', '’')];

pub fn parse(text: &str) -> Result<Layer, BadLine> {
    let mut layer = Layer::default();
    for (index, line) in text.lines().enumerate() {
        let bad = |problem| BadLine { line: index + 1, problem };
        let Some((name, value)) = assignment(line).map_err(bad)? else { continue };
        if ONLY_IN_ENVIRONMENT.contains(&name.as_str()) {
            return Err(bad(format!("{name}: {}", tell!("config-only-in-environment"))));
        }
        if let Some(meant) =
            likely_meant(&name, VARIABLES.iter().map(|(known, _)| *known)).filter(|meant| *meant != name)
        {
            return Err(bad(format!("{name}: {}", tell!("config-misspelt", meant = meant))));
        }
        layer.set_variable(&name, value).map_err(|cure| bad(format!("{name}: {cure}")))?;
    }
    Ok(layer)
}

/// `text` with this one value for `name`, in the place of any other, or of the comment that stands for it.
pub fn assign(text: &str, name: &str, value: &str) -> Result<String, String> {
    let dressed = QUOTES.map(|(open, close)| format!("{name}={open}{value}{close}"));
    let reads_back = |line: &String| assignment(line).is_ok_and(|read| read.is_some_and(|(_, read)| read == value));
    let line = [format!("{name}={value}")].into_iter().chain(dressed).find(reads_back);
    let line = line.filter(|_| !value.contains(char::is_control));
    let line = line.ok_or_else(|| format!("{name}: {}", tell!("configure-value")))?;
    // A line that is not allowed can still be taken out.
    let line = (!value.is_empty()).then_some(line);
    line.iter().try_for_each(|line| parse(line).map(drop)).map_err(|bad| bad.problem)?;
    let sets_it = |line: &&str| split(line).is_some_and(|(known, _)| known == name);
    let mut lines = Vec::from_iter(text.lines());
    let stand_in = lines.iter().position(|known| *known == format!("# {name}=")).filter(|_| line.is_some());
    let place = lines.iter().position(sets_it).or(stand_in).unwrap_or(lines.len());
    if Some(place) == stand_in {
        lines.remove(place);
    }
    lines.retain(|line| !sets_it(line));
    lines.splice(place..place, line.as_deref());
    Ok(lines.into_iter().flat_map(|line| [line, "\n"]).collect())
}

fn split(line: &str) -> Option<(String, &str)> {
    let (name, value) = line.trim().split_once(['=', '＝'])?;
    Some((name.strip_prefix("export ").unwrap_or(name).trim().to_ascii_uppercase(), value))
}

pub fn assignment(line: &str) -> Result<Option<(String, &str)>, String> {
    let line = line.trim();
    if line.is_empty() || line.starts_with('#') {
        return Ok(None);
    }
    let (name, value) = split(line).ok_or_else(|| tell!("config-assignment"))?;
    let quoted =
        QUOTES.into_iter().find_map(|(open, close)| Some(value.trim_start().strip_prefix(open)?.split_once(close)));
    let value = match quoted {
        Some(Some((inside, rest))) if rest.trim().is_empty() || rest.trim_start().starts_with('#') => inside,
        Some(_) => return Err(format!("{name}: {}", tell!("config-quotes"))),
        None => value.split(" #").flat_map(|part| part.split("\t#")).next().unwrap_or_default().trim(),
    };
    Ok(Some((name, value)))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_value_reads_the_same_however_it_is_dressed(
            value in "[a-zA-Z0-9$=:/_.-][a-zA-Z0-9$=:/_.#-]{0,20}",
            name in "(export )?(LLM_MODEL|llm_model)",
            pad in "[ \t]{0,2}",
            quote in "[\"']?",
            comment in "( # note)?",
        ) {
            let layer = parse(&format!("\n# first\n{pad}{name}{pad}={pad}{quote}{value}{quote}{comment}{pad}\n\n")).unwrap();
            prop_assert_eq!(layer.variables.get("LLM_MODEL"), Some(&value));
        }

        #[test]
        fn an_assigned_value_reads_back_and_leaves_the_rest(
            value in "[a-z#'\"“=$]([a-z #'\"”=$]{0,8}[a-z#'\"])?",
            before in "(# LLM_MODEL=\n|export llm_model = 'old'\n|LLM_MODEL=\"broken\n|# note\n){0,4}",
        ) {
            let text = assign(&format!("OTHER=1\n{before}LAST=2"), "LLM_MODEL", &value).unwrap();
            let variables = parse(&text).unwrap().variables;
            prop_assert_eq!((&variables["LLM_MODEL"], variables.len()), (&value, 3));
            prop_assert_eq!(text.matches("# note").count(), before.matches("# note").count());
            prop_assert_eq!(parse(&assign(&text, "LLM_MODEL", "").unwrap()).unwrap().variables.len(), 2);
        }

        #[test]
        fn a_refusal_names_a_line_of_the_file(text in "(LLM_PROXY|[=\"'#\n “é])*") {
            if let Err(bad) = parse(&text) {
                prop_assert!((1..=text.lines().count()).contains(&bad.line));
            }
        }
    }

    #[test]
    fn fuzz_env_files() {
        crate::fuzz::fuzz(
            &["# a\nexport LLM_API_KEY = 'a$b' # c\r\nLLM_MODEL=“模型”\n\nLLM_BASE_URL=http://a/#b\n"],
            |text| parse(text).inspect_err(|bad| assert!((1..=text.lines().count()).contains(&bad.line))).is_ok(),
        );
    }
}
