//! Joining a world by answering its form, one question a message, and leaving it.

use caravan_bots::markdown::escape;
use serde::{Deserialize, Serialize};

use super::{CURRENT, Place, Press, actor};
use crate::chat::awaiting;
use crate::chat::call::Call;
use crate::chat::commands::Command;
use crate::given::Given;
use crate::outbox::Letter;
use crate::store::{Records, Tx};
use crate::text::{half_width, say};
use crate::worlds::members::Joining;
use crate::worlds::profile::{Field, Kind, LONGEST_VALUE, Profile};
use crate::worlds::{Code, Done, speaker};

const FORMS: Records<Filling> = Records::new("world forms");
const SKIP: &str = "-";

#[derive(Clone, Serialize, Deserialize)]
struct Filling {
    world: u64,
    name: String,
    /// Of the other gateway, for a world that is visited.
    host: Option<String>,
    questions: Vec<Field>,
    /// Of the question that is open.
    place: usize,
    profile: Profile,
}

impl Filling {
    /// Only a yes or a no gets buttons. Where buttons become numbers, they would swallow an answer that is one.
    fn question(&self, call: &Call, field: &Field) -> Letter {
        let language = call.language();
        let mut lines = vec![format!("**{}/{} · {}**", self.place + 1, self.questions.len(), escape(&field.label))];
        lines.extend(field.description.as_deref().map(escape));
        let examples = Vec::from_iter(field.examples.iter().map(ToString::to_string)).join(", ");
        lines.extend((!examples.is_empty()).then(|| say!(language, "world-form-examples", examples = examples)));
        let hints = [
            (field.kind == Kind::List).then(|| say!(language, "world-form-list")),
            (field.kind == Kind::Number).then(|| say!(language, "world-form-number")),
            Some(match &self.host {
                _ if field.searchable => say!(language, "world-form-public"),
                None => say!(language, "world-form-private"),
                Some(host) => say!(language, "world-form-private-away", host = host),
            }),
            match self.profile.get(&field.field_id) {
                Some(value) => Some(say!(language, "world-form-keep", value = value.to_string())),
                None => (!field.required).then(|| say!(language, "world-form-skip")),
            },
        ];
        lines.push(Vec::from_iter(hints.into_iter().flatten()).join(" "));
        let choices = (field.kind == Kind::Boolean).then(|| {
            vec![
                Press::Answer(self.place, true).button(&say!(language, "button-yes")),
                Press::Answer(self.place, false).button(&say!(language, "button-no")),
            ]
        });
        call.letter(lines.join("\n")).with_buttons(Vec::from_iter(choices))
    }

    /// Asks the open question, after `remark`, or joins if none is left.
    async fn go_on(self, call: &Call, remark: Option<String>) -> Done<()> {
        let Some(field) = self.questions.get(self.place) else { return self.submit(call).await };
        let mut letter = self.question(call, field);
        letter.markdown.insert_str(0, &remark.map(|remark| remark + "\n\n").unwrap_or_default());
        let ask = move |tx: &mut Tx, call: &Call| {
            FORMS.put(tx, call.owner(), "", &self)?;
            CURRENT.put(tx, call.owner(), "", &self.world)?;
            awaiting::expect(tx, &call.entry, Command::World, format!("#{} answer ", self.world))?;
            Ok(letter.clone())
        };
        Ok(call.commit(ask).await?)
    }

    async fn submit(self, call: &Call) -> Done<()> {
        let (place, language) = (Place::of(call, self.world).await?, call.language());
        let button = Press::Find(self.world).button(&say!(language, "button-find-people"));
        let mut actor = place.replying(
            call,
            Some(call.letter(say!(language, "world-joined", name = self.name)).with_buttons(vec![vec![button]])),
        );
        let (settle, owner) = (actor.rider.take(), call.owner());
        actor.rider = Some(std::sync::Arc::new(move |tx| {
            FORMS.remove(tx, owner, "")?;
            settle.iter().try_for_each(|settle| settle(tx))
        }));
        let profile = Given::Is(self.profile.into_iter().map(|(id, value)| (id, Given::Is(value))).collect());
        actor.join(&place.id, Joining { profile, ..Joining::default() }).await.map(drop)
    }
}

/// A member whose profile is stale is asked only for what it lacks.
pub async fn start(call: &Call, place: Place) -> Done<()> {
    let (detail, language) = (place.actor.detail(&place.id).await?, call.language());
    let name = detail.terms.display_name;
    if !detail.heading.enabled {
        return Err(Code::WorldDisabled.because(say!(language, "world-disabled", name = name)));
    }
    let fields = [detail.required_fields, detail.optional_fields].concat();
    let own = detail.membership.map(|own| (own.profile, own.missing_fields, own.withheld_field_ids));
    let (mut profile, mut lacking, withheld) = own.unwrap_or_default();
    // What was given in private is not made public unless it is typed again.
    profile.retain(|id, _| {
        !withheld.contains(id) && fields.iter().any(|field| field.field_id == *id && !lacking.contains(field))
    });
    if !lacking.is_empty() {
        lacking.extend(fields.iter().filter(|field| withheld.contains(&field.field_id)).cloned());
    }
    let remark = say!(language, "world-form-intro", name = name);
    let questions = if lacking.is_empty() { fields } else { lacking };
    let host = place.actor.visit.as_ref().map(|visit| visit.host().to_owned());
    Filling { world: place.number, name, host, questions, place: 0, profile }.go_on(call, Some(remark)).await
}

/// `place` is that of the question whose button was pressed.
pub async fn answer(call: &Call, place: Option<usize>, typed: &str) -> Done<()> {
    let (actor, language) = (actor(call).await?, call.language());
    let filling = actor.read(|reader| Ok(FORMS.get(reader, actor.id(), "")?)).await?;
    let filling = filling.filter(|filling| place.is_none_or(|place| place == filling.place));
    let Some((field, mut filling)) =
        filling.and_then(|filling| Some((filling.questions.get(filling.place)?.clone(), filling)))
    else {
        return Err(Code::InvalidProfile.because(say!(language, "world-form-closed")));
    };
    let is_skipped = [SKIP, "—", "——", "–"].contains(&half_width(typed).trim());
    let complaint = match field.kind.read(typed) {
        _ if is_skipped => (field.required && !filling.profile.contains_key(&field.field_id))
            .then(|| say!(language, "world-form-needed")),
        None => Some(say!(language, "world-form-unread")),
        Some(value) if value.to_string().chars().count() > LONGEST_VALUE => {
            Some(say!(language, "world-field-long", limit = LONGEST_VALUE))
        }
        Some(value) => filling.profile.insert(field.field_id, value).and(None),
    };
    filling.place += usize::from(complaint.is_none());
    filling.go_on(call, complaint).await
}

/// A visit ends even if its gateway cannot be told.
pub async fn leave(call: &Call, place: Place) -> Done<()> {
    let letter = call.letter(say!(call.language(), "world-left"));
    let Some(visit) = place.actor.visit.clone() else {
        return place.replying(call, Some(letter)).leave(&place.id).await.map(drop);
    };
    speaker::stop_all(&place.actor, visit.id).await?;
    let _ = place.actor.leave(&place.id).await;
    place.replying(call, Some(letter)).write(move |tx, _| Ok(visit.end(tx)?)).await
}
