//! Cuts text into what the index holds. Chinese has no spaces, so each pair of its characters is a word.

use std::collections::HashSet;

use crate::text::half_width;

fn is_unspaced(character: char) -> bool {
    matches!(character, '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}' | '\u{20000}'..='\u{2ffff}')
}

/// Runs of letters and digits, each in one kind of script.
fn runs(text: &str) -> Vec<Vec<char>> {
    let characters: Vec<char> = half_width(text).to_lowercase().chars().collect();
    let words = characters.split(|each| !each.is_alphanumeric());
    words
        .flat_map(|word| word.chunk_by(|one, next| is_unspaced(*one) == is_unspaced(*next)))
        .map(<[char]>::to_vec)
        .collect()
}

/// Separated by spaces. Each unspaced character starts one word, so that one alone can be found as a prefix.
pub fn for_index(text: &str) -> String {
    let mut words = String::with_capacity(text.len() * 2);
    for run in runs(text) {
        match is_unspaced(run[0]) {
            true => (0..run.len()).for_each(|start| words.extend(run[start..].iter().take(2).chain([&' ']))),
            false => words.extend(run.iter().chain([&' '])),
        }
    }
    words
}

/// Each once, in order.
pub fn of_query(text: &str) -> Vec<String> {
    let (runs, mut known) = (runs(text), HashSet::new());
    let words = runs.iter().flat_map(|run| run.windows(if is_unspaced(run[0]) { run.len().min(2) } else { run.len() }));
    words.filter(|word| known.insert(*word)).map(String::from_iter).collect()
}

/// In FTS5's syntax. A word has only letters and digits, so the quotes hold it.
pub fn as_term(word: &str) -> String {
    let mut characters = word.chars();
    let is_lone = characters.next().is_some_and(is_unspaced) && characters.next().is_none();
    format!("\"{word}\"{}", if is_lone { "*" } else { "" })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn any_stretch_of_chinese_is_found_in_its_text(before in "\\PC{0,9}", sought in "[骆驼绿洲]{1,4}", after in "\\PC{0,9}") {
            let indexed = for_index(&format!("{before}{sought}{after}"));
            prop_assert!(of_query(&sought).iter().all(|word| indexed.split(' ').any(|known| known.starts_with(word))));
        }
    }
}
