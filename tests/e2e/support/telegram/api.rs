//! The Bot API's methods, with its limits and its refusals.

use std::time::{Duration, Instant};

use axum::Json;
use axum::body::Body;
use axum::extract::{Multipart, Path, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};

use super::{Mishap, Shown, Telegram, Upload, World};

const NOT_MODIFIED: &str = "message is not modified: specified new message content and reply markup are exactly the \
                            same as a current content and reply markup of the message";

type Outcome = Result<Value, Mishap>;

pub async fn call(
    State(telegram): State<Telegram>,
    Path((bot, method)): Path<(String, String)>,
    Json(body): Json<Value>,
) -> Response {
    let method = method.to_lowercase();
    let mishap = {
        let mut world = telegram.world.lock();
        world.calls.push((method.clone(), body.clone()));
        match bot == format!("bot{}", world.token) {
            true => world.traps.iter_mut().find_map(|trap| trap(&method, &body)),
            false => Some(Mishap::refuse(401, "Unauthorized")),
        }
    };
    let outcome = match mishap {
        None if method == "getupdates" => poll(&telegram, &body).await,
        None => telegram.world.lock().perform(&method, &body),
        Some(Mishap::Hang) => telegram.world.lock().perform(&method, &body).and(Err(Mishap::Hang)),
        Some(mishap) => Err(mishap),
    };
    match outcome {
        Ok(result) => Json(json!({"ok": true, "result": result})).into_response(),
        Err(Mishap::Refuse(code, description, parameters)) => {
            let mut body = json!({"ok": false, "error_code": code, "description": description});
            if !parameters.is_null() {
                body["parameters"] = parameters;
            }
            (StatusCode::from_u16(code).unwrap(), Json(body)).into_response()
        }
        Err(Mishap::Page) => (StatusCode::FORBIDDEN, format!("<html>Blocked: /{bot}/{method}</html>")).into_response(),
        Err(Mishap::Hang) => std::future::pending().await,
        Err(Mishap::Break) => {
            Body::from_stream(futures_util::stream::iter([Err::<String, _>("broken")])).into_response()
        }
    }
}

pub async fn upload(State(telegram): State<Telegram>, method: &'static str, mut form: Multipart) -> Json<Value> {
    let mut upload = Upload { method, chat: 0, name: String::new(), bytes: Vec::new() };
    while let Some(field) = form.next_field().await.unwrap() {
        match (field.name().unwrap(), field.file_name()) {
            ("chat_id", _) => upload.chat = field.text().await.unwrap().parse().unwrap(),
            (kind, Some(name)) if method.to_lowercase() == format!("send{kind}") => {
                (upload.name, upload.bytes) = (name.to_owned(), field.bytes().await.unwrap().into());
            }
            _ => {}
        }
    }
    let mut world = telegram.world.lock();
    assert!(world.places.contains(&(upload.chat, None)) && !upload.bytes.is_empty(), "{upload:?}");
    world.uploads.push(upload);
    Json(json!({"ok": true, "result": {"message_id": 0}}))
}

pub async fn download(State(telegram): State<Telegram>, Path(id): Path<usize>) -> Vec<u8> {
    telegram.world.lock().files[id].clone()
}

async fn poll(telegram: &Telegram, body: &Value) -> Outcome {
    let this_poll = {
        let mut world = telegram.world.lock();
        let offset = body["offset"].as_i64().unwrap_or(0);
        world.pending.retain(|update| update["update_id"].as_i64().unwrap() >= offset);
        if let Some(allowed) = body["allowed_updates"].as_array() {
            world.allowed_updates.clone_from(allowed);
        }
        world.latest_poll += 1;
        world.latest_poll
    };
    telegram.news.send_replace(());
    let mut news = telegram.news.subscribe();
    let wait = async {
        loop {
            if let Some(outcome) = telegram.world.lock().batch(this_poll) {
                return outcome;
            }
            news.changed().await.unwrap();
        }
    };
    let patience = Duration::from_secs(body["timeout"].as_u64().unwrap_or(0).min(50));
    tokio::time::timeout(patience, wait).await.unwrap_or(Ok(json!([])))
}

impl World {
    fn batch(&mut self, poll: u64) -> Option<Outcome> {
        if self.webhook.is_some() {
            return Some(Err(Mishap::refuse(409, "can't use getUpdates method while webhook is active")));
        }
        if poll != self.latest_poll {
            return Some(Err(Mishap::refuse(409, "terminated by other getUpdates request")));
        }
        let allowed = &self.allowed_updates;
        self.pending.retain(|update| allowed.iter().any(|kind| update.get(kind.as_str().unwrap()).is_some()));
        (!self.pending.is_empty()).then(|| Ok(self.pending.iter().take(100).cloned().collect()))
    }

    fn perform(&mut self, method: &str, body: &Value) -> Outcome {
        let checked = match method {
            "getme" => {
                let id: i64 = self.token.split(':').next().unwrap().parse().unwrap();
                Ok(json!({"id": id, "is_bot": true, "first_name": "Caravan", "username": "caravan_bot"}))
            }
            "sendmessage" if self.is_flooded(&body["chat_id"]) => return Err(Mishap::wait(1)),
            "sendmessage" => self.post(body),
            "editmessagetext" => self.edit(body),
            "sendmessagedraft" => self.draft(body),
            "sendchataction" => self.place(body).map(|_| json!(true)),
            "getfile" => {
                match body["file_id"]
                    .as_str()
                    .and_then(|id| id.parse::<usize>().ok())
                    .filter(|id| *id < self.files.len())
                {
                    Some(id) if self.files[id].len() > 20 << 20 => return Err(Mishap::refuse(400, "file is too big")),
                    id => id.map(|id| json!({"file_path": format!("files/{id}")})).ok_or("wrong file_id"),
                }
            }
            "answercallbackquery" => Ok(json!(true)),
            "setwebhook" => self.set_webhook(body),
            "deletewebhook" => Ok(json!(self.webhook.take().is_some())),
            "getwebhookinfo" => Ok(self.webhook_info()),
            "setmycommands" => check_menu(body),
            "getchatmember" => {
                let member = (body["chat_id"].as_i64().unwrap(), body["user_id"].as_i64().unwrap());
                Ok(json!({"status": if self.admins.contains(&member) { "administrator" } else { "member" }}))
            }
            _ => return Err(Mishap::refuse(404, "Not Found: method not found")),
        };
        checked.map_err(|description| {
            if description != NOT_MODIFIED {
                self.refused.push(format!("{method}: {description}: {body}"));
            }
            Mishap::refuse(400, description)
        })
    }

    fn is_flooded(&self, chat: &Value) -> bool {
        let within = |seconds| self.posted_at.iter().rev().take_while(move |(at, _)| at.elapsed().as_secs() < seconds);
        within(1).count() >= 30 || within(60).filter(|(_, other)| *other < 0 && chat == other).count() >= 20
    }

    fn place(&self, body: &Value) -> Result<(i64, Option<i64>), &'static str> {
        let place = (body["chat_id"].as_i64().ok_or("chat_id is empty")?, body["message_thread_id"].as_i64());
        match place {
            _ if self.places.contains(&place) => Ok(place),
            (chat, _) if self.places.contains(&(chat, None)) => Err("message thread not found"),
            _ => Err("chat not found"),
        }
    }

    fn post(&mut self, body: &Value) -> Result<Value, &'static str> {
        let (chat, topic) = self.place(body)?;
        let reply_to = body["reply_parameters"]["message_id"].as_i64();
        self.last_message += 1;
        let shown = Shown { id: self.last_message, chat, topic, reply_to, ..content(body, false)? };
        self.watchers.iter_mut().for_each(|watcher| watcher(&shown));
        self.shown.push(shown);
        self.posted_at.push((Instant::now(), chat));
        Ok(json!({"message_id": self.last_message, "date": 1, "chat": {"id": chat}}))
    }

    fn edit(&mut self, body: &Value) -> Result<Value, &'static str> {
        let Shown { text, entities, buttons, .. } = content(body, false)?;
        let is_target = |shown: &&mut Shown| body["message_id"] == shown.id && body["chat_id"] == shown.chat;
        let shown = self.shown.iter_mut().rfind(is_target).ok_or("message to edit not found")?;
        if (&shown.text, &shown.entities, &shown.buttons) == (&text, &entities, &buttons) {
            return Err(NOT_MODIFIED);
        }
        *shown = Shown { text, entities, buttons, edits: shown.edits + 1, ..shown.clone() };
        self.watchers.iter_mut().for_each(|watcher| watcher(shown));
        Ok(json!({"message_id": shown.id}))
    }

    fn draft(&self, body: &Value) -> Result<Value, &'static str> {
        match (self.place(body)?, body["draft_id"].as_i64()) {
            ((..0, _), _) => Err("TEXTDRAFT_PEER_INVALID"),
            (_, None | Some(0)) => Err("RANDOM_ID_INVALID"),
            _ => content(body, true).map(|_| json!(true)),
        }
    }
}

fn content(body: &Value, may_be_empty: bool) -> Result<Shown, &'static str> {
    let text = body["text"].as_str().unwrap_or_default().to_owned();
    let units: Vec<u16> = text.encode_utf16().collect();
    if text.trim().is_empty() && !may_be_empty {
        return Err("message text is empty");
    }
    if units.len() > 4096 {
        return Err("message is too long");
    }
    let (mut entities, mut code_ends_at) = (Vec::new(), 0);
    for entity in body["entities"].as_array().into_iter().flatten() {
        let [start, length] = ["offset", "length"].map(|field| entity[field].as_u64().unwrap() as usize);
        let covered = units.get(start..start + length).and_then(|units| String::from_utf16(units).ok());
        let kind = entity["type"].as_str().unwrap().to_owned();
        if start < code_ends_at || entities.len() == 100 {
            return Err("can't parse entities");
        }
        if kind == "code" || kind == "pre" {
            code_ends_at = start + length;
        }
        entities.push((kind, covered.filter(|covered| !covered.is_empty()).ok_or("can't parse entities")?));
    }
    let rows = body["reply_markup"]["inline_keyboard"].as_array().into_iter().flatten();
    let button = |button: &Value| {
        let (label, is_private) = (button["text"].as_str().unwrap(), body["chat_id"].as_i64() > Some(0));
        let target = match button["web_app"]["url"].as_str() {
            Some(url) => Some(url).filter(|url| is_private && url.starts_with("https://")).ok_or("BUTTON_TYPE_INVALID"),
            None => button["callback_data"]
                .as_str()
                .filter(|data| (1..=64).contains(&data.len()))
                .ok_or("BUTTON_DATA_INVALID"),
        };
        target.map(|target| (label.to_owned(), target.to_owned()))
    };
    let buttons = rows.flat_map(|row| row.as_array().unwrap()).map(button).collect::<Result<Vec<_>, _>>()?;
    if buttons.len() > 100 || buttons.iter().any(|(label, _)| label.is_empty()) {
        return Err("BUTTON_DATA_INVALID");
    }
    Ok(Shown { id: 0, chat: 0, topic: None, reply_to: None, text, entities, buttons, edits: 0 })
}

fn check_menu(body: &Value) -> Result<Value, &'static str> {
    let is_valid = |command: &Value| {
        let [name, description] = ["command", "description"].map(|field| command[field].as_str().unwrap());
        let is_name = name.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_'));
        is_name && (1..=32).contains(&name.len()) && (1..=256).contains(&description.chars().count())
    };
    body["commands"].as_array().unwrap().iter().all(is_valid).then_some(json!(true)).ok_or("BOT_COMMAND_INVALID")
}
