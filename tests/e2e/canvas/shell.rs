//! The page and its files.

use reqwest::Method;

use super::*;

#[tokio::test]
async fn the_page_allows_no_outside_host_or_inline_script_and_only_telegram_may_frame_it() {
    let mut stage = stage().await;
    let page = stage.start_api().await.bearing("").request(Method::GET, "/").send().await.unwrap();
    let policy = page.headers()["content-security-policy"].to_str().unwrap().to_owned();
    assert_holds(&policy, &["default-src 'none';", "script-src 'self';", "img-src 'self' data: blob:;"]);
    let (own, framers) = policy.split_once("frame-ancestors ").unwrap();
    assert!(!own.contains("unsafe") && !own.contains("http") && !own.contains('*'), "{own}");
    assert_eq!(framers, "https://web.telegram.org");
    assert_holds(page.headers()["cache-control"].to_str().unwrap(), &["no-cache"]);
    assert_eq!(page.text().await.unwrap(), PAGE);
}

#[tokio::test]
async fn a_file_comes_in_the_best_encoding_that_is_asked_for_and_may_be_kept() {
    let mut stage = stage().await;
    for (ending, content) in [("", "plain"), (".gz", "gzip"), (".br", "br")] {
        stage.write(&format!("canvas/assets/app-1.js{ending}"), content);
    }
    let api = stage.start_api().await.bearing("");
    for (accepted, expected) in [("gzip, br", "br"), ("gzip, br;q=0", "gzip"), ("GZIP;q=0.5", "gzip"), ("", "plain")] {
        let request = api.request(Method::GET, "/assets/app-1.js").header("accept-encoding", accepted);
        let file = request.send().await.unwrap();
        let header = |name| file.headers().get(name).map_or("plain", |value| value.to_str().unwrap());
        assert_eq!([header("content-encoding"), header("vary")], [expected, "accept-encoding"]);
        assert_holds(header("content-type"), &["javascript"]);
        assert_holds(header("cache-control"), &["immutable"]);
        assert_eq!(file.text().await.unwrap(), expected);
    }
}

#[tokio::test]
async fn nothing_outside_the_folder_is_served_and_a_miss_is_not_cached() {
    let mut stage = stage().await;
    stage.write("canvas/assets/app-1.js", "");
    stage.write("private.txt", "private");
    symlink(stage.path("private.txt"), stage.path("canvas/assets/link.txt")).unwrap();
    let api = stage.start_api().await.bearing("");
    for path in ["/assets/..%2F..%2Fprivate.txt", "/assets/link.txt", "/assets/app-2.js"] {
        let miss = api.request(Method::GET, path).send().await.unwrap();
        assert_eq!((miss.status().as_u16(), miss.headers()["cache-control"].as_bytes()), (404, &b"no-store"[..]));
    }
}

#[tokio::test]
async fn with_no_canvas_the_page_and_the_command_say_what_is_missing() {
    let mut stage = stage().await;
    std::fs::remove_file(stage.path("canvas/index.html")).unwrap();
    let page = stage.start_api().await.bearing("").get("/").await;
    assert_eq!(page.status, 503);
    assert_holds(&page.raw, &["has no index.html"]);
    for command in ["/canvas", "/canvas on"] {
        stage.telegram.private(OPERATOR).ask(command, "has no index.html").await;
    }
    assert!(starts(&stage).is_empty());
}
