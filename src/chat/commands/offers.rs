//! Offers drafts, and does what an offer holds when it is taken. Each is taken once.

use std::sync::Arc;

use super::oasis::workflows;
use super::{team, world};
use crate::chat::call::Call;
use crate::denial::{Denial, Granted};
use crate::oasis::Agenda;
use crate::oasis::library::{self, Checked};
use crate::offers::{self, Offer, offer};
use crate::outbox::Letter;
use crate::route::Route;
use crate::store::{self, Tx};
use crate::teams::templates::Template;
use crate::text::say;
use crate::topics::{self, Reporting};
use crate::worlds::Done;
use crate::worlds::settings::Draft;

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
    let find = move |found: Option<Offer>| found.ok_or_else(|| Denial::Missing(say!(language, "oasis-offer-gone")));
    match call.chats.store.try_read(|reader| find(offers::get(reader, owner, id)?)).await? {
        Offer::Run(prepared) => call.may_control(prepared.brief.actor).await,
        Offer::Draft(_) | Offer::Team(_) | Offer::World(_) => call.may_manage().await,
    }
    .map_err(Denial::Forbidden)?;
    call.attempt(move |tx, call| {
        let letter = match find(offers::get(tx, owner, id)?)? {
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
        offers::remove(tx, owner, id)?;
        Ok(letter)
    })
    .await
}
