//! Fetching, searching and pushing.

use std::collections::HashMap;

use axum::extract::Query;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{Html, Redirect};
use axum::routing::{get, post};
use axum::{Json, Router};
use serde_json::{Value, json};

use crate::support::*;

type Fields = Query<HashMap<String, String>>;

#[tokio::test]
async fn a_page_is_read_as_text_and_a_private_address_only_if_the_operator_has_named_it() {
    let closed = serve(Router::new().fallback(async || "classified")).await;
    let page = format!(
        "<title>Oases</title><script>var x</script><nav>Menu</nav><article><p>{}<a href=/more>More</a></article>",
        "Camels rest here. ".repeat(40)
    );
    let onward = closed.clone();
    let site = Router::new()
        .route("/page", get(async move || Html(page)))
        .route("/moved", get(async || Redirect::to("/page")))
        .route("/gbk", get(async || ([("content-type", "text/plain; charset=GBK")], &b"\xc2\xe6\xcd\xd5"[..])))
        .route(
            "/tagged",
            get(async || ([("content-type", "text/html")], &b"<meta charset='gbk'><p>\xc2\xe6\xcd\xd5</p>"[..])),
        )
        .route("/away", get(async move || Redirect::to(&onward)))
        .route("/round", get(async || Redirect::to("/round")))
        .route("/huge", get(async || vec![b'x'; 11 << 20]));
    let (mut stage, site) = (Stage::new().await, serve(site).await);
    stage.write("caravan.yaml", format!("tools:\n  private_hosts: {}", site.trim_start_matches("http://")));
    stage.start();
    let cases = [
        (format!("{site}/moved"), format!("[More]({site}/more)")),
        (format!("{site}/gbk"), "骆驼".to_owned()),
        (format!("{site}/tagged"), "骆驼".to_owned()),
        (format!("{site}/round"), "redirects more".to_owned()),
        (format!("{site}/huge"), "larger than 10 MB".to_owned()),
        (format!("{site}/none"), "404".to_owned()),
        (format!("file://{}", stage.path("caravan.yaml").display()), "only http".to_owned()),
    ];
    let private =
        ["127.0.0.1", "localhost", "2130706433", "[::ffff:127.0.0.1]"].map(|host| closed.replace("127.0.0.1", host));
    let cases = Vec::from_iter(
        private.into_iter().chain([format!("{site}/away")]).map(|url| (url, "private address".to_owned())).chain(cases),
    );
    let calls = cases.iter().map(|(url, _)| json!(["fetch_page", {"url": url}])).collect();
    for (result, (_, expected)) in stage.use_tools(&stage.telegram.private(FRIEND), calls).await.iter().zip(&cases) {
        assert!(result.contains(expected) && !result.contains("var x") && !result.contains("classified"), "{result}");
    }
}

#[tokio::test]
async fn each_search_service_gives_titles_links_and_snippets() {
    let found = |query: &str| json!([{"title": query, "url": "https://a.example/?x=1", "description": "<strong>Camels</strong> &amp; more"}]);
    let keyless = async |Query(fields): Fields| {
        let result = |class| {
            format!(
                r#"<div class="result {class}"><a class="result__a" href="//duckduckgo.com/l/?uddg=https%3A%2F%2Fa.example%2F%3Fx%3D1&amp;rut=1">{}</a>
               <a class="result__snippet"><b>Camels</b> &amp; more</a></div>"#,
                fields["q"]
            )
        };
        Html(result("result--ad") + &result("web-result"))
    };
    let feed = async |Query(fields): Fields| {
        let (link, title) = (
            "http://www.bing.com/news/apiclick.aspx?ref=F&amp;url=https%3a%2f%2fa.example%2f%3fx%3d1",
            fields["q"].replace('&', "&amp;"),
        );
        let item = format!(
            "<item><title>{title}</title><link>{link}</link><description>Camels &amp;amp; more</description><News:Source>A</News:Source></item>"
        );
        format!(
            r#"<?xml version="1.0"?><{0} version="2.0"><channel><title>News</title>{item}</channel></{0}>"#,
            fields["format"]
        )
    };
    let searxng = async move |Query(fields): Fields| {
        assert_eq!(fields["format"], "json");
        json!({"results": found(&fields["q"])}).to_string().replace("description", "content")
    };
    let brave = move |is_web| {
        get(async move |headers: HeaderMap, Query(fields): Fields| {
            assert_eq!(headers["x-subscription-token"], "brave-key");
            let results = json!({"results": found(&fields["q"])});
            Json(if is_web { json!({"web": results}) } else { results })
        })
    };
    let router =
        Router::new().route("/html/", get(keyless)).route("/news/search", get(feed)).route("/search", get(searxng));
    let url = serve(router.route("/res/v1/web/search", brave(true)).route("/res/v1/news/search", brave(false))).await;
    for service in ["duckduckgo", "searxng", "brave"] {
        let mut stage = Stage::new().await;
        stage.set("SEARCH_PROVIDER", service).set("SEARCH_URL", &url).set("SEARCH_API_KEY", "brave-key").start();
        let calls = json!(["web_search", "web_news"].map(|tool| json!([tool, {"query": "骆驼 & x=1"}])));
        let expected = "骆驼 & x=1\nhttps://a.example/?x=1\nCamels & more\n";
        assert_eq!(stage.use_tools(&stage.telegram.private(FRIEND), calls).await, [expected; 2], "{service}");
    }
}

#[tokio::test]
async fn a_push_goes_to_bark_with_the_persons_own_key_and_link() {
    let (pushed, mut pushes) = tokio::sync::mpsc::unbounded_channel();
    let push = async move |Json(body): Json<Value>| {
        let status = if body["device_key"] == "RightKey" { StatusCode::OK } else { StatusCode::BAD_REQUEST };
        pushed.send(body).map(|()| status).unwrap()
    };
    let (mut stage, bark) = (Stage::new().await, serve(Router::new().route("/push", post(push))).await);
    stage.set("BARK_URL", &bark).start();
    let (user, note) = (stage.telegram.private(FRIEND), json!({"title": "Tea", "body": "is ready"}));
    stage.use_tools(&user, json!([["set_push_key", {"key": format!("{bark}/RightKey/text")}], ["set_public_url", {"url": "https://a.example"}]])).await;
    let results = stage.use_tools(&user, json!([["send_push_notification", note], ["get_push_status", {}]])).await;
    assert_eq!(results, ["Sent.", "Key: set. Link: https://a.example"]);
    assert_eq!(
        pushes.recv().await.unwrap(),
        with(note.clone(), json!({"device_key": "RightKey", "url": "https://a.example"}))
    );
    assert_holds(
        &stage.use_tool(&stage.telegram.private(OPERATOR), "send_push_notification", note.clone()).await,
        &["no key yet"],
    );
    for (key, cause) in [
        ("WrongKey".to_owned(), "does not know this key"),
        (format!("{}/RightKey", stage.telegram.url), "private address"),
    ] {
        stage.use_tool(&user, "set_push_key", json!({"key": key})).await;
        assert_holds(&stage.use_tool(&user, "send_push_notification", note.clone()).await, &[cause]);
    }
}
