//! What a person is told of a world, wherever it is, and when their agent is set to talk.

use std::sync::Arc;

use caravan_bots::markdown::escape;
use caravan_bots::{Button, Keyboard};

use super::members::MembershipView;
use super::profile::Field;
use super::requests::view::{Direction, RequestView};
use super::requests::{Source, Status};
use super::{guests, speaker};
use crate::buttons::WorldPress as Press;
use crate::outbox::Letter;
use crate::people;
use crate::services::Services;
use crate::store::{self, OwnerId, Tx};
use crate::text::{Language, say, shorten};

const LONGEST_SHOWN: usize = 4000;

#[derive(Clone, Copy)]
pub enum Venue {
    /// The world's key, or zero for a direct chat.
    Here(u64),
    /// The visit's id.
    Away(u64),
}

impl Venue {
    /// Keys and ids come from one counter, so a button needs no more than the number.
    fn number(self) -> u64 {
        let (Self::Here(number) | Self::Away(number)) = self;
        number
    }

    pub(super) fn via(self) -> Option<u64> {
        if let Self::Away(id) = self { Some(id) } else { None }
    }
}

/// To their own chat, if they have one.
pub(super) fn write(
    tx: &mut Tx,
    services: &Services,
    person: OwnerId,
    compose: impl FnOnce(Language) -> (String, Keyboard),
) -> store::Result<()> {
    let person = people::known(tx, person)?;
    let Some(route) = person.route().filter(|_| services.bots.serves(&person) || person.is_guest()) else {
        return Ok(());
    };
    let (text, buttons) = compose(route.language);
    services.outbox.put(tx, Letter::new(&route, text).with_buttons(buttons))
}

impl RequestView {
    /// The peer's name, and where.
    pub fn title(&self) -> String {
        let world = self.world.iter().map(|world| format!(" · {}", world.display_name));
        [self.peer.display_name.clone()].into_iter().chain(world).collect()
    }

    /// A pending request, as it is put to its recipient.
    pub fn question(&self, venue: u64, language: Language) -> (String, Vec<Button>) {
        let heading = match self.origin {
            Source::ChatRequest => say!(language, "world-asks", name = self.title()),
            Source::WorldBroadcast => say!(language, "world-announces", name = self.title()),
        };
        let facts = self.peer.profile.iter().map(|fact| escape(&shorten(&fact.to_string(), LONGEST_SHOWN / 20)));
        let lines = [heading].into_iter().chain(facts).collect::<Vec<_>>().join("\n");
        let id = self.chat_request_id;
        let buttons = vec![
            Press::Accept(venue, id).button(&say!(language, "button-accept")),
            Press::Decline(venue, id).button(&say!(language, "button-decline")),
            Press::Block(venue, id).button(&say!(language, "button-block")),
        ];
        (format!("{lines}\n\n💬 {}", escape(&shorten(&self.opening_message, LONGEST_SHOWN))), buttons)
    }
}

pub(super) fn tell(
    tx: &mut Tx,
    services: &Arc<Services>,
    person: OwnerId,
    venue: Venue,
    view: RequestView,
) -> store::Result<()> {
    match (view.status, view.direction, view.origin) {
        (Status::Pending, Direction::Inbound, Source::ChatRequest) => {
            write(tx, services, person, |language: Language| {
                let (text, buttons) = view.question(venue.number(), language);
                (text, vec![buttons])
            })
        }
        (Status::Rejected, Direction::Outbound, Source::ChatRequest) => {
            write(tx, services, person, |language: Language| {
                (say!(language, "world-declined", name = view.title()), Vec::new())
            })
        }
        (Status::Expired, Direction::Outbound, Source::ChatRequest) if view.has_lapsed() => {
            write(tx, services, person, |language: Language| {
                (say!(language, "world-expired", name = view.title()), Vec::new())
            })
        }
        (Status::Pending | Status::Rejected | Status::Expired, ..) => Ok(()),
        (Status::Active | Status::Ending | Status::Ended, ..) => {
            let person = people::known(tx, person)?;
            if guests::is_outsider(&person) {
                Ok(())
            } else {
                speaker::engage(tx, services, &person, venue.via(), view)
            }
        }
    }
}

pub(super) fn stale_notice(world: &str, lacking: &[Field], language: Language) -> String {
    let fields = Vec::from_iter(lacking.iter().map(|field| field.label.as_str())).join(", ");
    say!(language, "world-stale", name = world, fields = shorten(&fields, LONGEST_SHOWN))
}

pub(super) fn tell_stale(
    tx: &mut Tx,
    services: &Services,
    person: OwnerId,
    venue: u64,
    membership: &MembershipView,
) -> store::Result<()> {
    write(tx, services, person, |language: Language| {
        let button = Press::Join(venue).button(&say!(language, "button-update-profile"));
        (stale_notice(&membership.world_name, &membership.missing_fields, language), vec![vec![button]])
    })
}
