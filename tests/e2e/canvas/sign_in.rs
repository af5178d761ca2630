//! Links, Mini Apps and passwords, and the sessions that they give.

use reqwest::Method;
use ring::hmac::{self, HMAC_SHA256, Key};

use super::*;
use crate::support::telegram::TOKEN;

async fn name_of(api: &Api) -> Result<String, u16> {
    let me = api.get("/api/me").await;
    me.json["name"].as_str().map(str::to_owned).ok_or(me.status)
}

/// As Telegram gives it to a Mini App that was opened `age` seconds ago.
fn init_data(bot_token: &str, user: i64, age: i64) -> String {
    let (date, user) =
        ((jiff::Timestamp::now().as_second() - age).to_string(), json!({"id": user, "first_name": "A & B"}));
    let fields = [("auth_date", date), ("signature", "c2lnbmVk".to_owned()), ("user", user.to_string())];
    let signed = fields.clone().map(|(name, value)| format!("{name}={value}")).join("\n");
    let key = hmac::sign(&Key::new(HMAC_SHA256, b"WebAppData"), bot_token.as_bytes());
    let hash = hex::encode(hmac::sign(&Key::new(HMAC_SHA256, key.as_ref()), signed.as_bytes()));
    url::form_urlencoded::Serializer::new(String::new())
        .extend_pairs(fields.iter().rev())
        .append_pair("hash", &hash)
        .finish()
}

async fn launch(api: &Api, init_data: &str) -> Got {
    api.bearing("").post("/api/sign-in", json!({"init_data": init_data})).await
}

#[tokio::test]
async fn a_link_signs_its_person_in_once_and_no_preview_spends_it() {
    let mut stage = stage().await;
    let api = stage.start_api().await;
    let text = ask_for_link(&stage.telegram.private(FRIEND)).await.text;
    let link = text.lines().next().unwrap();
    assert!(link.starts_with(&format!("{}/#/", api.url)), "{link}");
    assert_eq!(client().get(link).send().await.unwrap().text().await.unwrap(), PAGE);

    let mut rivals = futures_util::future::join_all([0; 4].map(|_| redeem(&api, link))).await;
    rivals.sort_by_key(|got| got.status);
    rivals[1..].iter().for_each(|late| late.assert_detail(401, &["has been used", "/canvas"]));
    let in_chinese = client().post(format!("{}/api/sign-in", api.url)).header("accept-language", "zh");
    Got::from(in_chinese.json(&json!({"code": ""})).send().await.unwrap()).await.assert_detail(401, &["已被使用"]);
    let token = token(&rivals[0]);
    stage.restart().await;
    let session = stage.api().await.bearing(token);
    assert_eq!(name_of(&session).await.as_deref(), Ok("User200"));
    assert_eq!(session.ask("caravan", "hello").await.text(), "re: hello");
    assert!(
        !std::fs::read(stage.path("caravan.redb")).unwrap().windows(token.len()).any(|part| part == token.as_bytes())
    );
}

#[tokio::test]
async fn only_the_operators_session_has_the_operators_reach() {
    let mut stage = stage().await;
    let api = stage.start_api().await;
    for (user, status) in [(OPERATOR, 200), (FRIEND, 403)] {
        let session = signed_in(&api, &stage.telegram.private(user)).await;
        for path in ["/api/tunnel", "/topics?user_id=ann"] {
            assert_eq!(session.get(path).await.status, status, "{path}");
        }
        assert_eq!(session.post("/system_trigger", json!({"user_id": "ann"})).await.status, status);
    }
}

#[tokio::test]
async fn a_group_never_sees_a_link_and_its_guests_get_none() {
    let mut stage = stage().await;
    let api = stage.start_api().await;
    let [friend, guest] = [FRIEND, STRANGER].map(|user| stage.telegram.in_group(GROUP, user));
    friend.ask("/canvas", "in a private chat").await;
    guest.ask("/canvas qr", "in a private chat").await;
    let private = stage.telegram.private(FRIEND);
    private.settles().await;
    friend.ask("/canvas", "I have sent you the link").await;
    let session = api.bearing(token(&redeem(&api, &private.sees("code=").await.text).await));
    assert_eq!(name_of(&session).await.as_deref(), Ok("User200"));
    assert_eq!(friend.count("code="), 0);
    launch(&api, &init_data(TOKEN, STRANGER, 0)).await.assert_detail(403, &["Ask the operator"]);
}

#[tokio::test]
async fn a_qr_code_from_chat_or_from_a_session_signs_in_another_device() {
    let mut stage = stage().await;
    let (api, friend) = (stage.start_api().await, stage.telegram.private(FRIEND));
    friend.press(&ask_for_link(&friend).await, "QR code");
    let link = scan(&stage.telegram.is_sent_files(1).await[0].bytes);
    let made = api.bearing(token(&redeem(&api, &link).await)).post("/api/sign-in/link", "").await.json;
    assert_holds(made["qr_svg"].as_str().unwrap(), &["<svg"]);
    let other = api.bearing(token(&redeem(&api, made["url"].as_str().unwrap()).await));
    assert_eq!(name_of(&other).await.as_deref(), Ok("User200"));
}

#[tokio::test]
async fn a_mini_app_signs_in_only_with_a_fresh_proof_from_our_bot_for_someone_who_is_served() {
    let mut stage = stage().await;
    let (api, friend) = (stage.start_api().await, stage.telegram.private(FRIEND));
    friend.settles().await;
    let proof = init_data(TOKEN, FRIEND, 60);
    let session = api.bearing(token(&launch(&api, &proof).await));
    assert_eq!(name_of(&session).await.as_deref(), Ok("User200"));
    let edited = proof.replace(&format!("%3A{FRIEND}"), &format!("%3A{OPERATOR}"));
    for wrong in [init_data("43:other", FRIEND, 0), init_data(TOKEN, FRIEND, 2 * 3600), edited, String::new()] {
        launch(&api, &wrong).await.assert_detail(401, &["open it again"]);
    }
    assert_eq!(launch(&api, &init_data(TOKEN, STRANGER, 0)).await.status, 403);

    assert_eq!(session.send("DELETE", "/api/sign-ins/current", json!(null)).await.status, 204);
    assert_eq!(launch(&api, &proof).await.status, 401);
    assert_eq!(launch(&api, &init_data(TOKEN, FRIEND, 0)).await.status, 200);
}

#[tokio::test]
async fn a_password_signs_in_until_it_is_reset() {
    let mut stage = stage().await;
    let api = stage.start_api().await.bearing("");
    stage.cli(&["add-user", "ann", "open:sesame"]).await;
    let sign_in = async |name, password| api.post("/api/sign-in", json!({"name": name, "password": password})).await;
    for (name, password) in [("ann", "open"), ("ann", "open:sesame:more"), ("bob", "open:sesame")] {
        sign_in(name, password).await.assert_detail(401, &["name or the password"]);
    }
    let session = api.bearing(token(&sign_in("Ann", "open:sesame").await));
    assert_eq!(name_of(&session).await.as_deref(), Ok("ann"));
    stage.cli(&["add-user", "ann", "another"]).await;
    assert_eq!(name_of(&session).await, Err(401));
    for body in ["{}".to_owned(), "[".to_owned(), json!({"code": "0".repeat(20_000)}).to_string()] {
        api.post("/api/sign-in", body).await.assert_detail(422, &["name and password"]);
    }
}

#[tokio::test]
async fn sessions_are_listed_and_ended_by_their_own_person_alone() {
    let mut stage = stage().await;
    let (api, friend) = (stage.start_api().await, stage.telegram.private(FRIEND));
    let laptop = signed_in(&api, &friend).await;
    let phone =
        api.bearing("").request(Method::POST, "/api/sign-in").json(&json!({"init_data": init_data(TOKEN, FRIEND, 0)}));
    let phone =
        phone.header("user-agent", "Mozilla/5.0 (iPhone; like Mac OS X) <b> Safari/604.1").send().await.unwrap();
    let phone = api.bearing(token(&Got::from(phone).await));
    let listed = laptop.get("/api/sign-ins").await.json;
    assert_eq!(
        [column(&listed, "device"), column(&listed, "is_current")],
        [["Safari · iPhone", "null"], ["false", "true"]]
    );

    let (path, other) = (format!("/api/sign-ins/{}", column(&listed, "id")[0]), stage.telegram.private(OPERATOR));
    assert_eq!(signed_in(&api, &other).await.send("DELETE", &path, json!(null)).await.status, 404);
    assert!(name_of(&phone).await.is_ok());
    let (unused, devices) = (ask_for_link(&friend).await, friend.ask("/canvas devices", "1. Safari · iPhone").await);
    friend.press(&devices, "Sign out 1");
    let devices = friend.sees("1. An unknown device").await;
    assert_eq!((name_of(&phone).await, name_of(&laptop).await.is_ok()), (Err(401), true));
    assert_eq!(redeem(&api, &unused.text).await.status, 401);
    friend.press(&devices, "everywhere");
    friend.sees("No device").await;
    laptop.get("/api/me").await.assert_detail(401, &["has ended"]);
}

#[tokio::test]
async fn a_twenty_first_session_takes_the_place_of_the_oldest() {
    let mut stage = stage().await;
    let (api, mut sessions) = (stage.start_api().await, Vec::new());
    for _ in 0..21 {
        let link = api.post("/api/sign-in/link", "").await.json;
        sessions.push(api.bearing(token(&redeem(&api, link["url"].as_str().unwrap()).await)));
    }
    assert_eq!(name_of(&sessions[0]).await, Err(401));
    assert_eq!(column(&sessions[1].get("/api/sign-ins").await.json, "id").len(), 20);
}

#[tokio::test]
async fn a_personal_key_cannot_make_itself_a_session() {
    let mut stage = stage().await;
    let api = stage.start_api().await.bearing(&stage.cli(&["key", "new", "operator"]).await);
    api.post("/api/sign-in/link", "").await.assert_detail(403, &["personal key"]);
}

#[tokio::test]
async fn someone_who_is_removed_stays_signed_out_even_if_they_are_invited_again() {
    let mut stage = stage().await;
    let api = stage.start_api().await;
    let [operator, guest] = [OPERATOR, STRANGER].map(|user| stage.telegram.private(user));
    let invite = async || {
        let offer = operator.ask("/invite", "?start=").await.text;
        guest.ask(&format!("/start {}", &offer.split_once("?start=").unwrap().1[..12]), "I am Caravan").await;
    };
    invite().await;
    let (session, unused) = (signed_in(&api, &guest).await, ask_for_link(&guest).await);
    operator.press(&operator.ask("/people", "User900").await, "Remove User900");
    until(|| (operator.count("User900") == 0).then_some(()).ok_or("still listed".to_owned())).await;
    assert_eq!(launch(&api, &init_data(TOKEN, STRANGER, 0)).await.status, 403);
    invite().await;
    assert_eq!((name_of(&session).await, redeem(&api, &unused.text).await.status), (Err(401), 401));
}

#[tokio::test]
async fn a_card_leads_to_its_run_but_not_in_a_group() {
    let mut stage = stage().await;
    let (api, friend) = (stage.start_api().await, stage.telegram.private(FRIEND));
    friend.press(&friend.ask("/oasis Open on Sundays?", "· done").await, "Canvas");
    let link = friend.sees("code=").await.text;
    let run = link.lines().next().unwrap().split_once("&next=%2Fruns%2F").unwrap().1;
    let session = api.bearing(token(&redeem(&api, &link).await));
    assert_eq!(session.get(&format!("/api/runs/{run}")).await.json["title"], "Open on Sundays?");
    let card = stage.telegram.in_group(GROUP, FRIEND).ask("/oasis Open on Mondays?", "🏝").await;
    assert!(card.buttons.iter().all(|(label, _)| label != "Canvas"), "{card:?}");
}

#[tokio::test]
async fn board_serve_leads_to_the_teams_board() {
    let stage = stage().await;
    assert_holds(&stage.run(&["canvas"]).fails().await, &["Start Caravan"]);
    stage.cli(&["team", "spawn-team", "crew"]).await;
    let server = stage.run(&["board", "serve", "crew", "--port", "0"]);
    let api = Api::new(server.prints("The board is at ").await.split_once("/api").unwrap().0.to_owned());
    let link = server.prints("/#/sign-in").await;
    let session = api.bearing(token(&redeem(&api, &link).await));
    let team = link.split_once("&next=%2Fteams%2F").unwrap().1;
    assert_eq!(session.get(&format!("/api/teams/{team}/tasks")).await.json, json!([]));
}
