//! What the internet, and other sites' pages, can and cannot reach.

use futures_util::{SinkExt, StreamExt};
use reqwest::Method;
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::client::IntoClientRequest;

use super::*;
use crate::support::api::{INTERNAL_TOKEN, OPERATOR_KEY};

async fn status(api: &Api, method: Method, path: &str, headers: &[(&str, &str)]) -> u16 {
    let request =
        headers.iter().fold(api.request(method, path), |request, (name, value)| request.header(*name, *value));
    request.send().await.unwrap().status().as_u16()
}

/// The first thing that the live socket says to this token.
async fn greet(api: &Api, origin: &str, token: &str) -> Option<Message> {
    let mut request = format!("{}/api/live", api.url.replace("http", "ws")).into_client_request().unwrap();
    request.headers_mut().insert("origin", origin.parse().unwrap());
    let (mut socket, _) = tokio_tungstenite::connect_async(request).await.ok()?;
    socket.send(Message::text(json!({"token": token}).to_string())).await.unwrap();
    socket.next().await.unwrap().ok()
}

#[tokio::test]
async fn through_the_tunnel_nothing_but_the_page_and_signing_in_answers_without_a_key() {
    let mut stage = stage().await;
    stage.set("ONEBOT_TOKEN", onebot::TOKEN);
    let document = stage.start_api().await.get("/openapi.json").await.json;
    let visitor = open_tunnel(&stage).await.visitor();
    let described = document["paths"].as_object().unwrap().iter().filter(|(path, _)| *path != "/api/sign-in");
    let described =
        described.flat_map(|(path, item)| item.as_object().unwrap().keys().map(move |method| (&**method, &**path)));
    let others = [("get", "/bots/onebot"), ("post", "/bots/telegram"), ("get", "/nowhere"), ("get", "/assets")];
    for (method, path) in described.chain(others) {
        let got = visitor.send(&method.to_uppercase(), path, json!(null)).await;
        assert_eq!((got.status, &got.json["error"]["code"]), (401, &json!("missing_api_key")), "{method} {path}");
    }
    assert_eq!(visitor.bearing(onebot::TOKEN).get("/bots/onebot").await.status, 401);
    assert_eq!(visitor.get("/").await.raw, PAGE);

    let session = signed_in(&visitor, &stage.telegram.private(FRIEND)).await;
    assert_eq!(session.stream("caravan", "hello").await.text(), "re: hello");
    let me = session.request(Method::GET, "/api/me").send().await.unwrap();
    assert_eq!(me.headers()["cache-control"], "no-store");
    assert_eq!(visitor.bearing(OPERATOR_KEY).get("/healthz").await.status, 200);
    // A good bearer must not carry a guess at another secret past the count.
    assert_eq!(status(&session, Method::POST, "/system_trigger", &[("x-internal-token", INTERNAL_TOKEN)]).await, 403);
}

#[tokio::test]
async fn the_live_socket_takes_a_session_from_our_own_page_and_no_password() {
    let mut stage = stage().await;
    stage.start_api().await;
    stage.cli(&["add-user", "ann", "sesame"]).await;
    let visitor = open_tunnel(&stage).await.visitor();
    let session = visitor.post("/api/sign-in", json!({"name": "ann", "password": "sesame"})).await;
    assert_holds(greet(&visitor, &visitor.url, token(&session)).await.unwrap().to_text().unwrap(), &["cursor"]);
    assert_eq!(greet(&visitor, "https://other.example", token(&session)).await, None);
    let refusal = greet(&visitor, &visitor.url, "ann:sesame").await;
    assert!(matches!(&refusal, Some(Message::Close(Some(frame))) if u16::from(frame.code) == 4401), "{refusal:?}");
    visitor.bearing("ann:sesame").get("/api/me").await.assert_error(401, "invalid_api_key", "no password");
    assert_eq!(visitor.post("/cancel", json!({"user_id": "ann", "password": "sesame"})).await.status, 401);
}

#[tokio::test]
async fn an_address_that_keeps_guessing_is_shut_out_but_its_sessions_and_other_addresses_are_not() {
    let mut stage = stage().await;
    stage.set("PUBLIC_DOMAIN", DOMAIN).set("PORT_TUNNEL", &free_port());
    let api = stage.start_api().await;
    let session = signed_in(&api, &stage.telegram.private(FRIEND)).await;
    let from = async |api: &Api, forwarded: &str, method, path: &str| {
        let request = api.request(method, path).header("host", DOMAIN).header("x-forwarded-for", forwarded);
        request.json(&json!({"name": "ann", "password": "guess"})).send().await.unwrap().status().as_u16()
    };
    for claimed in 0..5 {
        let forwarded = format!("192.0.2.{claimed}, 2001:db8::{claimed}");
        assert_eq!(from(&api.bearing("guess"), &forwarded, Method::GET, "/api/me").await, 401);
        assert_eq!(from(&api.bearing(""), &forwarded, Method::POST, "/api/sign-in").await, 401);
    }
    assert_eq!(from(&api.bearing(""), "2001:db8::9", Method::POST, "/api/sign-in").await, 429);
    assert_eq!(from(&api, "2001:db8::9", Method::GET, "/api/me").await, 429);
    assert_eq!(from(&session, "2001:db8::9", Method::GET, "/api/me").await, 200);
    assert_eq!(from(&api, "192.0.2.1", Method::GET, "/api/me").await, 200);
}

#[tokio::test]
async fn the_operators_own_proxy_needs_no_cloudflared_and_is_guarded_on_either_port() {
    let (mut stage, port) = (stage().await, free_port());
    let main = stage.set("PUBLIC_DOMAIN", DOMAIN).set("PORT_TUNNEL", &port).start_api().await.bearing("");
    assert_holds(&stage.cli(&["tunnel", "start"]).await, &["https://caravan.example/"]);
    assert!(stage.cli(&["canvas"]).await.starts_with("https://caravan.example/#/sign-in?code="));
    let own = Api::new(format!("http://127.0.0.1:{port}")).bearing("");
    assert_eq!([own.get("/healthz").await.status, main.get("/healthz").await.status], [401, 200]);
    assert_eq!(status(&main, Method::GET, "/healthz", &[("host", DOMAIN)]).await, 401);
    assert_eq!(status(&own, Method::POST, "/api/sign-in", &[("origin", "https://caravan.example")]).await, 422);
    stage.cli(&["tunnel", "stop"]).await;
    own.bearing(OPERATOR_KEY).get("/api/me").await.assert_error(503, "closed", "has closed");
    assert!(starts(&stage).is_empty());
}

#[tokio::test]
async fn another_sites_page_gets_nothing_and_clients_with_a_key_may_use_any_name() {
    let mut stage = stage().await;
    let keyed = stage.set("CARAVAN_HOSTS", "Desk.example").start_api().await;
    let (keyless, foreign) = (keyed.bearing(""), ("host", "other.example:51200"));
    for host in ["localhost:1", "192.168.1.5:51200", "[::1]:51200", "nas", "nas.local", "desk.example:51200"] {
        let headers = [("host", host), ("origin", &format!("http://{host}"))];
        assert_eq!(status(&keyless, Method::GET, "/", &headers).await, 200, "{host}");
    }
    assert_eq!(status(&keyless, Method::GET, "/", &[foreign]).await, 421);
    for path in ["/api/sign-in", "/cancel"] {
        let rebound = [foreign, ("origin", "http://other.example:51200")];
        assert_eq!(status(&keyless, Method::POST, path, &rebound).await, 421);
        for origin in ["https://other.example", "http://127.0.0.1:1", "null"] {
            assert_eq!(status(&keyless, Method::POST, path, &[("origin", origin)]).await, 403);
        }
    }
    assert_eq!(status(&keyed, Method::GET, "/api/me", &[foreign, ("origin", "app://client")]).await, 200);
    assert_eq!(status(&keyless, Method::GET, "/healthz", &[foreign]).await, 200);
}
