//! `/canvas`: links that sign a person in, and the devices that are signed in.

use caravan_bots::Button;
use caravan_bots::markdown::escape;
use serde::{Deserialize, Serialize};

use crate::canvas::sign_in;
use crate::chat::action::Action;
use crate::chat::call::Call;
use crate::denial::{Denial, Granted};
use crate::outbox::{Letter, Place};
use crate::people::sign_ins::{self, CODE_MINUTES};
use crate::store::{self, Reader};
use crate::text::{first_word, say};

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Press {
    Open,
    Qr,
    Devices,
    /// One device, or all.
    SignOut(Option<u64>),
}

impl Press {
    pub fn button(self, label: &str) -> Button {
        Action::Canvas(self).button(label)
    }
}

pub async fn perform(call: &Call, text: &str) -> Granted<()> {
    let wanted = match first_word(text).0.as_str() {
        "qr" => Press::Qr,
        "devices" => Press::Devices,
        _ => Press::Open,
    };
    press(call, wanted).await
}

pub async fn press(call: &Call, press: Press) -> Granted<()> {
    let (person, language) = (call.entry.actor, call.language());
    if call.route().chat.is_group {
        return Err(Denial::Forbidden(say!(language, "canvas-in-private")));
    }
    let letter = match press {
        Press::Open => {
            let link = sign_in::link(&call.chats, person, language, None).await?;
            let text =
                format!("{}\n\n{}", escape(link.url.as_str()), say!(language, "canvas-link", minutes = CODE_MINUTES));
            call.letter(text)
        }
        Press::Qr => {
            let link = sign_in::link(&call.chats, person, language, None).await?;
            call.letter(String::new()).at(Place::Picture(link.url.into()))
        }
        Press::Devices => call.chats.store.read(|reader| devices(reader, call)).await?,
        Press::SignOut(id) => {
            let sign_out = move |tx: &mut _, call: &Call| {
                match id {
                    Some(id) => _ = sign_ins::end(tx, person, id)?,
                    None => sign_ins::end_all(tx, person)?,
                }
                Ok(devices(tx, call)?.at(call.in_place()))
            };
            return Ok(call.commit(sign_out).await?);
        }
    };
    Ok(call.send(letter).await?)
}

fn devices(reader: &impl Reader, call: &Call) -> store::Result<Letter> {
    let (language, all) = (call.language(), sign_ins::list(reader, call.entry.actor)?);
    if all.is_empty() {
        return Ok(call.letter(say!(language, "devices-none")));
    }
    let (mut lines, mut buttons) = (vec![say!(language, "devices-heading")], Vec::new());
    for (number, each) in (1_usize..).zip(all) {
        let device = each.device.unwrap_or_else(|| say!(language, "device-unknown"));
        let day = each.created_at.strftime("%F").to_string();
        lines.push(format!("{number}. {}", say!(language, "devices-line", device = device, day = day)));
        buttons.push(Press::SignOut(Some(each.id)).button(&say!(language, "button-sign-out", number = number)));
    }
    let all = vec![Press::SignOut(None).button(&say!(language, "button-sign-out-all"))];
    Ok(call.letter(lines.join("\n")).with_buttons(buttons.chunks(3).map(<[_]>::to_vec).chain([all]).collect()))
}
