//! What an entry asks for, and what does it.

use caravan_bots::{Addressee, Event, Message};

use super::awaiting::Awaited;
use super::call::Call;
use super::commands::{
    self, Command, canvas, control, help, jobs, link, memory, model, oasis, offers, people, rule, sessions, settings,
    status, team, world,
};
use super::conversation::Turn;
use super::{awaiting, context, turn};
use crate::buttons::Action;
use crate::config::Answerer;
use crate::inbox::Entry;
use crate::route::Work;
use crate::runs::{self, Journal, RunId};
use crate::store::{self, OwnerId, Reader};
use crate::{approvals, cards, outbox, worlds};

pub enum Intent {
    /// Group talk that is not for the bot.
    Talk,
    Turn,
    /// YAML files, which may be workflows.
    Upload,
    /// With its text.
    Action(Action, String),
    Steer(RunId, String),
    /// For a team. No word of it is a subcommand.
    Goal(String),
    /// The answer to the question for a time zone.
    Zone(String),
    Greet {
        hears_mentions: bool,
    },
    Nothing,
}

impl Intent {
    pub fn of(reader: &impl Reader, entry: &Entry, answerer: &Answerer) -> store::Result<Self> {
        Ok(match &entry.event {
            Event::Message(message) if let Some(work) = entry.job => match work {
                Work::Team => Self::Goal(message.text.clone()),
                Work::Oasis => Self::Action(Action::Do(Command::Oasis), message.text.clone()),
                Work::Turn | Work::Text => Self::Turn,
            },
            Event::Message(message) => match Self::of_message(reader, entry, message)? {
                Self::Turn if team::takes(reader, &entry.route, answerer, &message.text)? => {
                    Self::Goal(message.text.clone())
                }
                intent => intent,
            },
            Event::Press { action, .. } => Self::of_press(action),
            Event::StopDraft { draft } => Self::Action(Action::Stop(*draft), String::new()),
            Event::Joined { hears_mentions } => Self::Greet { hears_mentions: *hears_mentions },
            Event::Moved { .. } | Event::Opened => Self::Nothing,
        })
    }

    fn of_press(action: &str) -> Self {
        Action::parse(action).map_or(Self::Nothing, |action| Self::Action(action, String::new()))
    }

    fn of_message(reader: &impl Reader, entry: &Entry, message: &Message) -> store::Result<Self> {
        if message.addressee == Addressee::NotUs {
            return Ok(Self::Talk);
        }
        if oasis::upload::may_be_workflows(message) && (message.addressee == Addressee::Us || !message.text.is_empty())
        {
            return Ok(Self::Upload);
        }
        // Someone else wrote a forwarded message, so it gives no orders.
        if message.forwarded_from.is_none() {
            if let Some((command, text)) = commands::parse(&message.text) {
                return Ok(Self::Action(Action::Do(command), text.to_owned()));
            }
            if !entry.route.chat.is_group
                && let Some(press) = approvals::typed(reader, &message.text)?
            {
                return Ok(Self::Action(Action::Approval(press), String::new()));
            }
            if message.addressee == Addressee::Us
                && let Some(action) = outbox::chosen(reader, &entry.route, &message.text)?
            {
                return Ok(Self::of_press(&action));
            }
        }
        if let Some(quoted) = message.quote.as_ref().and_then(|quote| quote.id.as_deref())
            && let Some(run) = outbox::run_behind(reader, &entry.route, quoted)?
            && cards::is_open(reader, entry.route.owner, run)?
        {
            return Ok(Self::Steer(run, message.text.clone()));
        }
        if message.text.is_empty() && message.attachments.is_empty() && message.quote.is_none() {
            return Ok(if message.addressee == Addressee::Us {
                Self::Greet { hears_mentions: true }
            } else {
                Self::Nothing
            });
        }
        Ok(match awaiting::get(reader, entry)? {
            Some(Awaited { command, held: None, prefix, .. }) => {
                Self::Action(Action::Do(command), prefix + &message.text)
            }
            Some(awaited @ Awaited { command: Command::Remind, .. }) if jobs::may_be_zone(&message.text, &awaited) => {
                Self::Zone(message.text.clone())
            }
            _ if message.addressee == Addressee::Us => Self::Turn,
            _ => Self::Talk,
        })
    }

    /// A guest has their worlds, and the conversations that they hold there.
    pub fn is_open_to_guests(&self, reader: &impl Reader, guest: OwnerId) -> store::Result<bool> {
        Ok(match *self {
            Self::Action(Action::Retry(run) | Action::Posts(run) | Action::File(run), _) | Self::Steer(run, _) => {
                Journal::load(reader, guest, run)?.is_some_and(|journal| journal.run().brief.kind == worlds::KIND)
            }
            Self::Action(Action::Do(command), _) => matches!(command, Command::World | Command::Stop | Command::Steer),
            Self::Action(Action::World(_) | Action::Stop(_) | Action::Cancel, _) | Self::Nothing => true,
            _ => false,
        })
    }

    /// Whatever reads, resets or moves the history takes its turn. All else, `/stop` above all, is done at once.
    pub fn waits_for_turn(&self) -> bool {
        let Self::Action(action, _) = self else { return matches!(self, Self::Turn | Self::Upload) };
        matches!(
            action,
            Action::Do(Command::New | Command::Retry)
                | Action::Retry(_)
                | Action::Join(_)
                | Action::Session(_)
                | Action::Forget(_)
        )
    }

    pub async fn perform(self, call: &Call) -> store::Result<Turn> {
        let done = match self {
            Self::Turn => return turn::answer(call).await,
            Self::Upload => return Ok(oasis::upload::receive(call)),
            Self::Goal(text) => call.conclude(Box::pin(team::start(call, &text)).await).await,
            Self::Talk => context::overhear(call).await,
            Self::Steer(run, text) => call.conclude(control::steer(call, Some(run), &text).await).await,
            Self::Greet { hears_mentions } => help::greet(call, hears_mentions).await,
            Self::Zone(name) => jobs::set_zone(call, &name).await,
            Self::Nothing => call.dismiss().await,
            Self::Action(action, text) => match action {
                Action::Do(Command::Retry) => return control::retry(call, None).await,
                Action::Retry(run) => return control::retry(call, Some(run)).await,
                Action::Do(Command::Oasis) => call.conclude(Box::pin(oasis::perform(call, &text)).await).await,
                Action::Oasis(press) => call.conclude(Box::pin(oasis::press(call, press)).await).await,
                Action::Do(Command::Team) => call.conclude(Box::pin(team::perform(call, &text)).await).await,
                Action::Team(press) => call.conclude(Box::pin(team::press(call, press)).await).await,
                Action::Do(Command::World) => world::perform(call, &text).await,
                Action::World(press) => world::press(call, press).await,
                Action::Offer(id, is_taken) => call.conclude(offers::answer(call, id, is_taken).await).await,
                Action::Skip(run) => call.conclude(control::command(call, run, runs::Command::Skip).await).await,
                Action::Decide(run, gate, is_approved) => {
                    call.conclude(control::command(call, run, runs::Command::Decide { gate, is_approved }).await).await
                }
                Action::Do(Command::Canvas) => call.conclude(canvas::perform(call, &text).await).await,
                Action::Canvas(press) => call.conclude(canvas::press(call, press).await).await,
                Action::File(run) => control::posts(call, run, true).await,
                Action::Ask(command) => awaiting::ask(call, command).await,
                Action::Cancel => awaiting::cancel(call).await,
                Action::Do(Command::Rule) => rule::add_or_list(call, &text).await,
                Action::RemoveRule(id) => rule::remove(call, id).await,
                Action::Do(Command::Remind) if !text.is_empty() => jobs::add(call, text).await,
                Action::Do(Command::Remind | Command::Jobs) => jobs::list(call).await,
                Action::RemoveJob(id) => jobs::remove(call, id).await,
                Action::Zone(place) => jobs::pick_zone(call, place).await,
                Action::Do(Command::Memory) => memory::show_or_do(call, &text).await,
                Action::Forget(asked) => memory::forget(call, asked).await,
                Action::Do(Command::Sessions) => sessions::list(call).await,
                Action::Session(number) => sessions::switch(call, number).await,
                Action::Approval(press) => control::approve(call, press).await,
                Action::RevokeApprovals => settings::revoke_approvals(call).await,
                Action::Do(Command::New) => control::new_session(call).await,
                Action::Do(Command::Stop) => control::stop(call, None).await,
                Action::Stop(run) => control::stop(call, Some(run)).await,
                Action::Do(Command::Steer) => call.conclude(control::steer(call, None, &text).await).await,
                Action::Posts(run) => control::posts(call, run, false).await,
                Action::Do(Command::Status) => status::show(call).await,
                Action::Do(Command::Model) => model::show_or_pin(call, &text).await,
                Action::Pin(model) => model::pin(call, model).await,
                Action::Do(Command::Cost) => model::cost(call).await,
                Action::GoOn(owner, run) => control::go_on(call, owner, run).await,
                Action::Do(Command::Settings) => settings::show_or_set(call, &text).await,
                Action::Language(choice) => settings::set_language(call, choice).await,
                Action::Do(Command::Link) => link::offer_or_redeem(call, &text).await,
                Action::Join(person) => link::confirm(call, person).await,
                Action::Unlink(account) => link::unlink(call, account).await,
                Action::Do(Command::Invite) => people::invite(call).await,
                Action::Do(Command::People) => people::list(call, 0).await,
                Action::People(page) => people::list(call, page).await,
                Action::RemoveParty(id) => people::remove(call, id).await,
                Action::Do(command @ (Command::Help | Command::Start)) => {
                    help::show(call, command == Command::Start).await
                }
            },
        };
        done.map(|()| None)
    }
}
