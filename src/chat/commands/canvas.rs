//! `/canvas`: links that sign a person in, the devices that are signed in, and the tunnel.

use caravan_bots::Button;
use caravan_bots::markdown::escape;

use crate::buttons::CanvasPress as Press;
use crate::canvas::sign_in;
use crate::chat::call::Call;
use crate::denial::{Denial, Granted};
use crate::outbox::{Letter, Place};
use crate::people;
use crate::people::sign_ins::{self, CODE_MINUTES};
use crate::route::Route;
use crate::runs::RunId;
use crate::store::{self, Reader};
use crate::text::{first_word, say};
use crate::tunnel::State;

pub async fn perform(call: &Call, text: &str) -> Granted<()> {
    let wanted = match first_word(text).0.as_str() {
        "qr" => Press::Qr,
        "devices" => Press::Devices,
        "on" => Press::StartTunnel(None),
        "off" => Press::StopTunnel,
        _ => Press::Open(None),
    };
    press(call, wanted).await
}

pub async fn press(call: &Call, press: Press) -> Granted<()> {
    let (person, language) = (call.entry.actor, call.language());
    if call.route().chat.is_group {
        return answer_in_private(call).await;
    }
    let letter = match press {
        Press::Open(run) => invitation(call, call.route(), run).await?,
        Press::Qr => {
            let link = sign_in::link(&call.chats, person, language, None).await?;
            call.letter(String::new()).at(Place::Picture(link.url.into()))
        }
        Press::Devices => call.chats.store.read(|reader| devices(reader, call)).await?,
        Press::SignOut(id) => return Ok(sign_out(call, id).await?),
        Press::StartTunnel(_) | Press::StopTunnel if !call.is_operator => {
            return Err(Denial::Forbidden(say!(language, "operator-only")));
        }
        Press::StartTunnel(run) => return start_tunnel(call, run).await,
        Press::StopTunnel => call.letter(call.chats.canvas.tunnel.stop().describe(language)),
    };
    Ok(call.send(letter).await?)
}

/// Whoever opens a link is signed in as its person, so a group never sees one.
async fn answer_in_private(call: &Call) -> Granted<()> {
    let person = call.chats.store.read(|reader| people::known(reader, call.entry.actor)).await?;
    let is_running = |route: &Route| call.chats.bots.named(&route.bot).is_some();
    let Some(route) = person.route().filter(is_running) else {
        return Err(Denial::Forbidden(say!(call.language(), "canvas-in-private")));
    };
    let letter = invitation(call, &route, None).await?;
    let send = move |tx: &mut _, call: &Call| {
        call.chats.outbox.put(tx, letter.clone())?;
        Ok(call.letter(say!(call.language(), "canvas-sent-privately")))
    };
    Ok(call.commit(send).await?)
}

/// A link for the sender, in a letter to their private chat.
async fn invitation(call: &Call, route: &Route, run: Option<RunId>) -> Granted<Letter> {
    let (language, page) = (route.language, run.map(|run| format!("/runs/{run}")));
    let link = sign_in::link(&call.chats, call.entry.actor, language, page.as_deref()).await?;
    let state = call.chats.canvas.tunnel.state().clone();
    let mut text =
        format!("{}\n\n{}", escape(link.url.as_str()), say!(language, "canvas-link", minutes = CODE_MINUTES));
    if !link.is_public {
        let advice = match &state {
            _ if !call.is_operator => say!(language, "tunnel-ask"),
            State::Off => say!(language, "tunnel-offer"),
            troubled => troubled.describe(language),
        };
        text += &format!(" {}\n\n{advice}", say!(language, "canvas-local"));
    }
    let has_apps = call.chats.bots.abilities(route).is_some_and(|abilities| abilities.apps);
    let app = state.url().filter(|_| has_apps).map(|base| Button {
        app: Some(sign_in::app_url(base, page.as_deref())),
        ..Press::Open(run).button(&say!(language, "button-open-canvas"))
    });
    let tunnel = call.is_operator.then(|| match state.is_wanted() {
        true => Press::StopTunnel.button(&say!(language, "button-tunnel-stop")),
        false => Press::StartTunnel(run).button(&say!(language, "button-tunnel-start")),
    });
    let others =
        vec![Press::Qr.button(&say!(language, "button-qr")), Press::Devices.button(&say!(language, "button-devices"))];
    let rows = [Vec::from_iter(app), others, Vec::from_iter(tunnel)];
    Ok(Letter::new(route, text).with_buttons(rows.into_iter().filter(|row| !row.is_empty()).collect()))
}

/// The conversation goes on meanwhile. The entry stays stored until it is answered, so a restart takes it up again.
async fn start_tunnel(call: &Call, run: Option<RunId>) -> Granted<()> {
    if let Some(lack) = call.chats.canvas.files.lack(call.language()) {
        return Err(Denial::Conflict(lack));
    }
    if call.chats.canvas.public_url().is_none() {
        call.chats.outbox.send(call.letter(State::Starting.describe(call.language())).at(Place::Aside)).await?;
    }
    let (work, call) = (&call.chats.work, call.clone());
    work.spawn(async move {
        call.chats.canvas.tunnel.start().await;
        let sent = async { Ok(call.send(invitation(&call, call.route(), run).await?).await?) };
        if let Err(error) = call.conclude(sent.await).await {
            call.report(&error).await;
        }
    });
    Ok(())
}

async fn sign_out(call: &Call, device: Option<u64>) -> store::Result<()> {
    call.commit(move |tx, call| {
        match device {
            Some(id) => _ = sign_ins::end(tx, call.entry.actor, id)?,
            None => sign_ins::end_all(tx, call.entry.actor)?,
        }
        Ok(devices(tx, call)?.at(call.in_place()))
    })
    .await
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
