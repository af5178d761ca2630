//! What waits for a tap: a large run, or a drafted workflow, team or world.

use serde::{Deserialize, Serialize};

use crate::buttons::Action;
use crate::oasis::library::Checked;
use crate::outbox::Letter;
use crate::route::Route;
use crate::store::{self, Log, OwnerId, Reader, Tx};
use crate::teams::templates::Template;
use crate::text::say;
use crate::topics::Prepared;
use crate::worlds::settings::Draft;

const OFFERS: Log<Offer> = Log::new("offers");
const MOST_OFFERS: usize = 10;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Offer {
    Run(Box<Prepared>),
    Draft(Checked),
    Team(Box<Template>),
    World(Box<Draft>),
}

pub fn offer(tx: &mut Tx, route: &Route, offer: &Offer, text: String, label: &str) -> store::Result<Letter> {
    if let Some((oldest, _)) = OFFERS.since(tx, route.owner, "", 0)?.iter().nth_back(MOST_OFFERS - 1) {
        OFFERS.remove(tx, route.owner, "", 0..=*oldest)?;
    }
    let id = OFFERS.append(tx, route.owner, "", offer)?;
    let buttons = vec![
        Action::Offer(id, true).button(label),
        Action::Offer(id, false).button(&say!(route.language, "button-cancel")),
    ];
    Ok(Letter::new(route, text).with_buttons(vec![buttons]))
}

pub fn offer_run(tx: &mut Tx, route: &Route, prepared: &Prepared) -> store::Result<Letter> {
    let language = route.language;
    let text = format!(
        "{} {}",
        say!(language, "oasis-large", title = prepared.brief.title),
        prepared.estimate.describe(language)
    );
    offer(tx, route, &Offer::Run(Box::new(prepared.clone())), text, &say!(language, "button-run"))
}

pub fn get(reader: &impl Reader, owner: OwnerId, id: u64) -> store::Result<Option<Offer>> {
    let found = OFFERS.page(reader, owner, "", id, 1)?.into_iter().find(|(position, _)| *position == id);
    Ok(found.map(|(_, offer)| offer))
}

pub fn remove(tx: &mut Tx, owner: OwnerId, id: u64) -> store::Result<()> {
    OFFERS.remove(tx, owner, "", id..=id)
}
