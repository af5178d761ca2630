//! What waits for a tap: a large run, or a drafted workflow, team or world. Each is taken once.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::oasis::workflows;
use super::{team, world};
use crate::chat::action::Action;
use crate::chat::call::Call;
use crate::denial::{Denial, Granted};
use crate::oasis::Agenda;
use crate::oasis::library::{self, Checked};
use crate::outbox::Letter;
use crate::route::Route;
use crate::store::{self, Log, Tx};
use crate::teams::templates::Template;
use crate::text::say;
use crate::topics::{self, Prepared, Reporting};
use crate::worlds::Done;
use crate::worlds::settings::Draft;

const OFFERS: Log<Offer> = Log::new("offers");
const MOST_OFFERS: usize = 10;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Offer {
    Run(Box<Prepared>),
    Draft(Checked),
    Team(Box<Template>),
    World(Box<Draft>),
}

fn offer(tx: &mut Tx, route: &Route, offer: &Offer, text: String, label: &str) -> store::Result<Letter> {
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

pub fn offer_draft(tx: &mut Tx, route: &Route, draft: Checked) -> store::Result<Letter> {
    let text = workflows::describe(&draft.saved, &draft.plan, route.language);
    offer(tx, route, &Offer::Draft(draft), text, &say!(route.language, "button-save"))
}

pub fn offer_team(tx: &mut Tx, route: &Route, template: Template) -> store::Result<Letter> {
    let text = team::describe_template(&template, route.language);
    offer(tx, route, &Offer::Team(Box::new(template)), text, &say!(route.language, "button-deploy"))
}

pub fn offer_world(tx: &mut Tx, route: &Route, draft: Draft) -> Done<Letter> {
    let text = world::describe_draft(&draft.clone().check(route.language)?, route.language);
    Ok(offer(tx, route, &Offer::World(Box::new(draft)), text, &say!(route.language, "button-create"))?)
}

pub async fn answer(call: &Call, id: u64, is_taken: bool) -> Granted<()> {
    let (owner, language) = (call.owner(), call.language());
    let find = move |offers: Vec<(u64, Offer)>| {
        let found = offers.into_iter().find(|(position, _)| *position == id);
        found.map(|(_, offer)| offer).ok_or_else(|| Denial::Missing(say!(language, "oasis-offer-gone")))
    };
    match call.chats.store.try_read(|reader| find(OFFERS.page(reader, owner, "", id, 1)?)).await? {
        Offer::Run(prepared) => call.may_control(prepared.brief.actor).await,
        Offer::Draft(_) | Offer::Team(_) | Offer::World(_) => call.may_manage().await,
    }
    .map_err(Denial::Forbidden)?;
    call.attempt(move |tx, call| {
        let letter = match find(OFFERS.page(tx, owner, "", id, 1)?)? {
            _ if !is_taken => Some(call.letter(say!(language, "cancelled")).at(call.in_place())),
            Offer::Draft(draft) => {
                let replaces = library::save(tx, owner, language, &draft)?;
                Some(workflows::saved(call, &draft, replaces).at(call.in_place()))
            }
            Offer::Team(template) => Some(team::deploy_here(tx, call, &template)?),
            Offer::World(draft) => Some(world::create_here(tx, call, *draft)?),
            Offer::Run(mut prepared) => {
                // Its card answers this tap, since the right to answer the first message may have run out.
                let agenda: &mut Agenda = Arc::make_mut(&mut prepared.agenda);
                agenda.origin.route = Some(call.route().clone());
                topics::open(tx, &call.chats.services, call.entry.id, &prepared, &Reporting::ON_CARD).map(|_| None)?
            }
        };
        OFFERS.remove(tx, owner, "", id..=id)?;
        Ok(letter)
    })
    .await
}
