//! The HTTP API, with its limits and its refusals.

use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::Json;
use axum::body::Bytes;
use axum::extract::State;
use axum::http::{HeaderMap, Method, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use base64::prelude::*;
use caravan_bots::markdown::render;
use md5::{Digest, Md5};
use parking_lot::Mutex;
use ring::aead::{AES_256_GCM, Aad, LessSafeKey, Nonce, UnboundKey};
use serde_json::{Value, json};

use super::{APP_ID, File, Mishap, SECRET, Shown, World};

const MALFORMED: i64 = 40_011_000;
const REPLIES_USED_UP: i64 = 40_034_128;
const TOO_LONG: i64 = 40_054_007;
const PREFIX_CHANGED: i64 = 40007;
const BLOCK: usize = 3 << 20;

/// The error is QQ's code.
type Outcome = Result<Value, i64>;

pub async fn call(
    State(world): State<Arc<Mutex<World>>>,
    method: Method,
    uri: Uri,
    headers: HeaderMap,
    bytes: Bytes,
) -> Response {
    let authorization = headers.get("authorization").map_or("", |value| value.to_str().unwrap());
    if let Some(name) = uri.path().strip_prefix("/storage/") {
        assert_eq!(authorization, "", "the token went to a file's host");
        world.lock().blocks.extend((method == Method::PUT).then(|| bytes.to_vec()));
        return format!("content of {name}").into_response();
    }
    let (call, body) = (format!("{method} {}", uri.path()), serde_json::from_slice(&bytes).unwrap_or_default());
    let (mishap, outcome) = {
        let mut world = world.lock();
        world.calls.push((call.clone(), Value::clone(&body)));
        match world.traps.iter_mut().find_map(|trap| trap(&call, &body)) {
            refusal @ Some(Mishap::Refuse(..)) => (refusal, Ok(Value::Null)),
            mishap => (mishap, world.perform(&call, uri.query().unwrap_or_default(), authorization, &body)),
        }
    };
    let (status, code) = match (mishap, outcome) {
        (None, Ok(result)) => return Json(result).into_response(),
        (None, Err(100_016)) => (200, 100_016),
        (None, Err(11244)) => (500, 11244),
        (None, Err(code)) => (400, code),
        (Some(Mishap::Refuse(status, 0)), _) => return StatusCode::from_u16(status).unwrap().into_response(),
        (Some(Mishap::Refuse(status, code)), _) => (status, code),
        (Some(Mishap::Taken(code)), _) => (202, code),
        (Some(Mishap::Hang), _) => return std::future::pending().await,
    };
    if mishap.is_none() && [MALFORMED, REPLIES_USED_UP, TOO_LONG, PREFIX_CHANGED].contains(&code) {
        world.lock().refused.push(format!("{call}: {code}: {body}"));
    }
    // The two codes can differ, and then either may be the documented one.
    let (code, err_code) = if code % 2 == 0 { (code, 49_999_999) } else { (99999, code) };
    (StatusCode::from_u16(status).unwrap(), Json(json!({"message": "refused", "code": code, "err_code": err_code})))
        .into_response()
}

impl World {
    fn perform(&mut self, call: &str, query: &str, authorization: &str, body: &Value) -> Outcome {
        let (method, path) = call.split_once(" /").unwrap();
        let (place, resource) = path.rsplit_once('/').unwrap_or(("", path));
        match (method, place, resource) {
            ("POST", "app", "getAppAccessToken") => self.grant_token(body),
            ("POST", "lite", step) => Ok(json!({"retcode": 0, "data": self.sign_up(step, body)})),
            _ if !self.accepts(authorization) => Err(11244),
            ("GET", "", "gateway") => Ok(json!({"url": format!("{}/socket", self.url.replace("http", "ws"))})),
            ("PUT", "interactions", _) => Ok(json!({})),
            ("GET", "v2", "menu") => Ok(json!({"menu": self.menu})),
            ("PUT", "v2", "menu") => Ok(json!({"was": std::mem::replace(&mut self.menu, body["menu"].clone())})),
            ("GET", "v2", "panels") => {
                let in_scope =
                    self.panels.iter().filter(|panel| query.strip_prefix("scope=") == panel["scope"].as_str());
                Ok(json!({"records": in_scope.collect::<Vec<_>>(), "is_end": true}))
            }
            ("POST", "v2", "panels") => self.add_panel(body),
            ("POST", _, "messages") => self.post(place, body),
            ("POST", _, "stream_messages") if place.starts_with("v2/users/") => self.stream(place, body),
            ("POST", _, "upload_prepare" | "upload_part_finish" | "files") if place.starts_with("v2/") => {
                self.upload(place, resource, body)
            }
            _ => Err(MALFORMED),
        }
    }

    /// The same token until its last minute.
    fn grant_token(&mut self, body: &Value) -> Outcome {
        if *body != json!({"appId": APP_ID, "clientSecret": SECRET}) {
            return Err(100_016);
        }
        let left = |expiry: &Instant| expiry.saturating_duration_since(Instant::now()).as_secs();
        if let Some((token, expiry)) = self.tokens.iter().find(|(_, expiry)| left(expiry) > 60) {
            return Ok(json!({"access_token": token, "expires_in": left(expiry)}));
        }
        let token = self.next_id("access-token-");
        self.tokens.insert(token.clone(), Instant::now() + Duration::from_secs(self.token_lifetime));
        Ok(json!({"access_token": token, "expires_in": self.token_lifetime.to_string()}))
    }

    fn sign_up(&mut self, step: &str, body: &Value) -> Value {
        if step == "create_bind_task" {
            self.signup_key = BASE64_STANDARD.decode(body["key"].as_str().unwrap()).unwrap();
            return json!({"task_id": "task7"});
        }
        assert_eq!((step, &body["task_id"]), ("poll_bind_result", &json!("task7")));
        let (key, mut sealed) =
            (LessSafeKey::new(UnboundKey::new(&AES_256_GCM, &self.signup_key).unwrap()), Vec::from(SECRET));
        key.seal_in_place_append_tag(Nonce::assume_unique_for_key([7; 12]), Aad::empty(), &mut sealed).unwrap();
        match self.signup_status {
            2 => {
                json!({"status": 2, "bot_appid": APP_ID, "bot_encrypt_secret": BASE64_STANDARD.encode([vec![7; 12], sealed].concat())})
            }
            status => json!({"status": status.max(1)}),
        }
    }

    fn add_panel(&mut self, body: &Value) -> Outcome {
        let items = body["panel"]["items"].as_array().ok_or(MALFORMED)?;
        let width = |text: &Value| {
            text.as_str().unwrap().chars().map(|each| if each.is_ascii() { 1 } else { 2 }).sum::<usize>()
        };
        let fits =
            items.len() <= 20 && items.iter().all(|item| width(&item["name"]) <= 14 && width(&item["desc"]) <= 30);
        let id = self.next_id("panel");
        self.panels.push(json!({"panel_id": id, "scope": body["scope"], "panel": body["panel"]}));
        if fits { Ok(json!({"panel_id": id})) } else { Err(MALFORMED) }
    }

    fn post(&mut self, place: &str, body: &Value) -> Outcome {
        let is_guild = !place.starts_with("v2/");
        let mut shown =
            match (body["msg_type"].as_u64(), body["content"].as_str(), body["markdown"]["content"].as_str()) {
                (None, Some(text), None) if is_guild => self.content(text, false)?,
                (Some(0), Some(text), None) if !is_guild && body.get("keyboard").is_none() => {
                    self.content(text, false)?
                }
                (Some(2), None, Some(text)) if !is_guild => {
                    Shown { buttons: self.buttons(&body["keyboard"])?, ..self.content(text, true)? }
                }
                (Some(7), None, None) => {
                    let file = body["media"]["file_info"]
                        .as_str()
                        .and_then(|index| self.files.get(index.parse::<usize>().ok()?));
                    let (_, file) = file.filter(|(uploaded_to, _)| uploaded_to == place).ok_or(MALFORMED)?;
                    Shown { file: Some(file.clone()), ..Shown::default() }
                }
                _ => return Err(MALFORMED),
            };
        (shown.place, shown.ticket) = (place.to_owned(), self.charge(place, body)?);
        self.shown.push(shown);
        Ok(
            json!({"id": format!("sent{}", self.shown.len() - 1), "ext_info": {"ref_idx": format!("REF{}", self.shown.len() - 1)}}),
        )
    }

    fn stream(&mut self, place: &str, body: &Value) -> Outcome {
        let raw = body["content_raw"].as_str().filter(|_| body["input_mode"] == "replace").ok_or(MALFORMED)?;
        let content = self.content(raw, body["content_type"] == "markdown")?;
        let index = match body["stream_msg_id"].as_str() {
            Some(id) => id["sent".len()..].parse().unwrap(),
            None => {
                let ticket = Some(self.charge(place, body)?.ok_or(MALFORMED)?);
                self.shown.push(Shown { place: place.to_owned(), ticket, is_streaming: true, ..Shown::default() });
                self.shown.len() - 1
            }
        };
        let shown = &mut self.shown[index];
        if !shown.is_streaming || body["index"] != shown.frames {
            return Err(MALFORMED);
        }
        if !raw.starts_with(&shown.raw) {
            return Err(PREFIX_CHANGED);
        }
        (shown.raw, shown.text, shown.frames) = (content.raw, content.text, shown.frames + 1);
        shown.is_streaming = body["input_state"] != 10;
        Ok(json!({"id": format!("sent{index}")}))
    }

    fn content(&self, raw: &str, is_markdown: bool) -> Result<Shown, i64> {
        let has_link = ["://", ".com", ".org", ".rs"].iter().any(|mark| raw.contains(mark));
        match raw.chars().count() {
            0 => Err(MALFORMED),
            5001.. => Err(TOO_LONG),
            _ if is_markdown && self.refuses_markdown => Err(40_034_012),
            _ if has_link && self.refuses_links => Err(40_054_010),
            _ => Ok(Shown {
                raw: raw.to_owned(),
                text: if is_markdown { render(raw).text } else { raw.to_owned() },
                ..Shown::default()
            }),
        }
    }

    fn buttons(&self, keyboard: &Value) -> Result<Vec<(String, String)>, i64> {
        let rows: Vec<&Vec<Value>> = keyboard["content"]["rows"]
            .as_array()
            .into_iter()
            .flatten()
            .map(|row| row["buttons"].as_array().unwrap())
            .collect();
        let button = |button: &Value| {
            let (label, data) = (button["render_data"]["label"].as_str()?, button["action"]["data"].as_str()?);
            (button["action"]["type"] == 1).then(|| (label.to_owned(), data.to_owned()))
        };
        match rows.len() {
            1.. if self.refuses_keyboards => Err(40_034_127),
            ..=5 if rows.iter().all(|row| (1..=5).contains(&row.len())) => {
                rows.into_iter().flatten().map(button).collect::<Option<_>>().ok_or(MALFORMED)
            }
            _ => Err(MALFORMED),
        }
    }

    /// Counts a reply against its ticket, or lets a proactive message through.
    fn charge(&mut self, place: &str, body: &Value) -> Result<Option<String>, i64> {
        let named =
            ["msg_id", "event_id"].into_iter().find_map(|field| Some(format!("{field} {}", body[field].as_str()?)));
        let Some(name) = named else { return if self.forbids_proactive { Err(40_034_102) } else { Ok(None) } };
        let ticket = self.tickets.get_mut(&name).filter(|ticket| ticket.place == place).ok_or(MALFORMED)?;
        let number =
            if place.starts_with("v2/") { body["msg_seq"].as_u64().unwrap_or(1) } else { ticket.used.len() as u64 };
        match () {
            () if ticket.expires < Instant::now() => Err(40_034_005),
            () if ticket.used.contains(&number) => Err(40_054_005),
            () if ticket.used.len() >= ticket.allowed => Err(REPLIES_USED_UP),
            () => Ok(ticket.used.insert(number).then_some(name)),
        }
    }

    fn upload(&mut self, place: &str, step: &str, body: &Value) -> Outcome {
        let md5 = |bytes: &[u8]| hex::encode(Md5::digest(bytes));
        let bytes = match (step, body["file_data"].as_str()) {
            ("upload_prepare", _) => {
                let count = (body["file_size"].as_u64().ok_or(MALFORMED)? as usize).div_ceil(BLOCK);
                let parts = (1..=count)
                    .map(|index| json!({"index": index, "presigned_url": format!("{}/storage/{index}", self.url)}));
                return Ok(
                    json!({"upload_id": body["md5"], "block_size": BLOCK.to_string(), "parts": parts.rev().collect::<Vec<_>>()}),
                );
            }
            ("upload_part_finish", _) => {
                let block =
                    self.blocks.get(body["part_index"].as_u64().ok_or(MALFORMED)? as usize - 1).ok_or(MALFORMED)?;
                return (body["md5"] == md5(block) && body["block_size"] == block.len())
                    .then_some(json!({}))
                    .ok_or(MALFORMED);
            }
            _ if body["srv_send_msg"] != false => return Err(MALFORMED),
            (_, Some(data)) => BASE64_STANDARD.decode(data).map_err(|_| MALFORMED)?,
            (_, None) => Some(std::mem::take(&mut self.blocks).concat())
                .filter(|whole| body["upload_id"] == md5(whole))
                .ok_or(MALFORMED)?,
        };
        self.files.push((place.to_owned(), File { kind: body["file_type"].as_u64().ok_or(MALFORMED)?, bytes }));
        Ok(json!({"file_info": (self.files.len() - 1).to_string(), "ttl": 0}))
    }
}
