//! On a channel without buttons, they become numbered replies.

use caravan_bots::markdown::escape;

use super::Letter;
use crate::bots::Route;
use crate::store::{self, Reader, Records, Tx};
use crate::text::{half_width, say};

/// By conversation. Only the latest letter's count, so a number that answers a later question is left alone.
const CHOICES: Records<Vec<String>> = Records::new("choices");

pub fn number(tx: &mut Tx, letter: &mut Letter) -> store::Result<()> {
    let Route { owner, language, .. } = letter.route;
    let buttons: Vec<_> = std::mem::take(&mut letter.buttons).into_iter().flatten().collect();
    if buttons.is_empty() {
        return CHOICES.remove(tx, owner, &letter.route.conversation());
    }
    let labels: Vec<String> =
        (1..).zip(&buttons).map(|(number, button)| format!("\\[{number}\\] {}", escape(&button.label))).collect();
    letter.markdown += &format!("\n\n{} {}", say!(language, "choose-by-number"), labels.join("  "));
    CHOICES.put(tx, owner, &letter.route.conversation(), &buttons.into_iter().map(|button| button.action).collect())
}

/// The action of the button that a message picks by number.
pub fn chosen(reader: &impl Reader, route: &Route, text: &str) -> store::Result<Option<String>> {
    let number = (text.len() < 16).then(|| half_width(text).trim().parse::<usize>().ok()).flatten();
    let Some(place) = number.and_then(|number| number.checked_sub(1)) else { return Ok(None) };
    Ok(CHOICES.get(reader, route.owner, &route.conversation())?.and_then(|actions| actions.into_iter().nth(place)))
}
