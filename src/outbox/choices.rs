//! Where a chat has no buttons, or not enough, they become numbered replies.

use caravan_bots::markdown::escape;

use super::Letter;
use crate::route::Route;
use crate::store::{self, Reader, Records, Tx};
use crate::text::{say, typed_number};

/// By conversation. Only the latest letter's count, so a number that answers a later question is left alone.
const CHOICES: Records<Vec<String>> = Records::new("choices");

pub fn number(tx: &mut Tx, letter: &mut Letter) -> store::Result<()> {
    let Route { owner, language, .. } = letter.route;
    let buttons: Vec<_> = std::mem::take(&mut letter.buttons).into_iter().flatten().collect();
    let labels: Vec<String> =
        (1..).zip(&buttons).map(|(number, button)| format!("\\[{number}\\] {}", escape(&button.label))).collect();
    let how =
        if letter.route.chat.is_group { say!(language, "choose-in-group") } else { say!(language, "choose-by-number") };
    letter.markdown += &format!("\n\n{how} {}", labels.join("  "));
    CHOICES.put(tx, owner, &letter.route.conversation(), &buttons.into_iter().map(|button| button.action).collect())
}

pub fn forget(tx: &mut Tx, route: &Route) -> store::Result<()> {
    CHOICES.remove(tx, route.owner, &route.conversation())
}

/// The action of the button that a message picks by number.
pub fn chosen(reader: &impl Reader, route: &Route, text: &str) -> store::Result<Option<String>> {
    let Some(place) = typed_number(text).and_then(|number| number.checked_sub(1)) else { return Ok(None) };
    Ok(CHOICES.get(reader, route.owner, &route.conversation())?.and_then(|actions| actions.into_iter().nth(place)))
}
