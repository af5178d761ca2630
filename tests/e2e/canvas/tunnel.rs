//! Opening, keeping and closing the tunnel.

use rustix::process::{Pid, Signal, kill_process};

use super::*;
use crate::support::process::none_runs;

async fn cloudflared_ends(stage: &Stage) {
    none_runs(stage.path("bin/cloudflared").to_str().unwrap()).await;
}

async fn status_becomes(stage: &Stage, words: &str) {
    let wait = async { while !stage.cli(&["tunnel", "status"]).await.contains(words) {} };
    tokio::time::timeout(PATIENCE, wait).await.unwrap();
}

#[tokio::test]
async fn only_the_operator_opens_it_and_the_link_comes_once_it_works() {
    let mut stage = stage().await;
    stage.write("bin/offline", "");
    stage.write("bin/config.yml", format!("ingress:\n  - service: {}\n", stage.model.url));
    stage.start_api().await;
    let [operator, friend] = [OPERATOR, FRIEND].map(|user| stage.telegram.private(user));
    assert_holds(&ask_for_link(&friend).await.text, &["http://127.0.0.1:", "ask the operator"]);
    friend.ask("/canvas on", "Only the operator").await;
    let offer = ask_for_link(&operator).await;
    assert_eq!((stage.cli(&["tunnel", "status"]).await.as_str(), starts(&stage).len()), ("The tunnel is closed.", 0));

    operator.press(&offer, "Open a tunnel");
    let start = until(|| starts(&stage).pop().ok_or("not started".to_owned())).await;
    operator.settles().await;
    assert_eq!((operator.count("being opened"), operator.count("trycloudflare")), (1, 0));
    std::fs::remove_file(stage.path("bin/offline")).unwrap();
    let link = operator.sees(&format!("https://{}/#/sign-in?code=", start.hostname)).await;
    assert_eq!(link.buttons[0], ("Open the canvas".to_owned(), format!("https://{}/", start.hostname)));
    assert_eq!(redeem(&start.visitor(), &link.text).await.status, 200);

    friend.ask("/canvas off", "Only the operator").await;
    operator.press(&link, "Close the tunnel");
    cloudflared_ends(&stage).await;
    assert_holds(&ask_for_link(&friend).await.text, &["http://127.0.0.1:"]);
    assert_ne!(open_tunnel(&stage).await.hostname, start.hostname);
}

#[tokio::test]
async fn where_udp_is_blocked_it_falls_back_to_http2() {
    let mut stage = stage().await;
    stage.write("bin/no-udp", "");
    stage.write("caravan.yaml", "canvas:\n  tunnel_seconds: 2\n");
    stage.start_api().await;
    assert_eq!(open_tunnel(&stage).await.visitor().get("/").await.raw, PAGE);
    assert_eq!(
        Vec::from_iter(starts(&stage).iter().map(|start| start.args.contains(&"http2".to_owned()))),
        [false, true]
    );
}

#[tokio::test]
async fn one_that_never_connects_is_given_up_with_the_cause() {
    let mut stage = stage().await;
    stage.write("bin/offline", "");
    stage.write("caravan.yaml", "canvas:\n  tunnel_seconds: 1\n");
    let failed = stage.start_api().await.post("/api/tunnel", "").await.json;
    assert_holds(failed["summary"].as_str().unwrap(), &["did not open", "port 7844", "no recent network activity"]);
    assert_eq!((&failed["is_wanted"], &failed["url"], starts(&stage).len()), (&json!(false), &json!(null), 2));
    cloudflared_ends(&stage).await;
}

#[tokio::test]
async fn without_cloudflared_it_says_how_to_install_it_and_gives_the_local_link() {
    let mut stage = stage().await;
    std::fs::remove_file(stage.path("bin/cloudflared")).unwrap();
    assert_holds(&stage.run(&["tunnel", "start"]).fails().await, &["Start Caravan"]);
    let api = stage.unset("CLOUDFLARED").start_api().await;
    let reply = stage.telegram.private(OPERATOR).ask("/canvas on", "cloudflared is not installed").await;
    assert_holds(&reply.text, &["brew install cloudflared", &api.url]);
    assert_eq!(redeem(&api, &reply.text).await.status, 200);
    assert_holds(&stage.run(&["tunnel", "start"]).fails().await, &["name it in CLOUDFLARED"]);
}

#[tokio::test]
async fn it_outlasts_an_outage_and_after_a_crash_its_new_address_is_followed() {
    let mut stage = stage().await;
    stage.start_api().await;
    let (first, operator) = (open_tunnel(&stage).await, stage.telegram.private(OPERATOR));
    stage.write("bin/offline", "");
    status_becomes(&stage, "is down").await;
    std::fs::remove_file(stage.path("bin/offline")).unwrap();
    status_becomes(&stage, &first.hostname).await;

    kill_process(Pid::from_raw(first.pid).unwrap(), Signal::KILL).unwrap();
    operator.sees("has a new address").await;
    let [_, second] = &starts(&stage)[..] else { panic!("not two starts") };
    let link = ask_for_link(&operator).await.text;
    assert_holds(&link, &[&second.hostname]);
    assert_eq!((redeem(&second.visitor(), &link).await.status, operator.count("new address")), (200, 1));
}

#[tokio::test]
async fn cloudflared_does_not_outlive_a_killed_gateway_and_the_next_starts_closed() {
    let mut stage = stage().await;
    stage.start_api().await;
    open_tunnel(&stage).await;
    stage.kill();
    cloudflared_ends(&stage).await;
    std::fs::remove_file(stage.path("control")).unwrap();
    assert_eq!(stage.start_api().await.get("/api/tunnel").await.json["is_wanted"], false);
}

#[tokio::test]
async fn a_named_tunnel_opens_with_the_gateway_and_its_token_shows_nowhere() {
    let mut stage = stage().await;
    with_named_tunnel(&mut stage).set("CARAVAN_TUNNEL", "true").start();
    stage.process().prints("The tunnel is open at https://caravan.example/").await;
    let start = starts(&stage).remove(0);
    assert_eq!(start.visitor().get("/").await.raw, PAGE);
    assert!(!(start.args.concat() + &stage.process().output()).contains("eyJhIjoi"));

    stage.unset("CARAVAN_TUNNEL").set("CLOUDFLARED_TOKEN", "wrong").restart().await;
    stage.api().await;
    assert_holds(&stage.run(&["tunnel", "start"]).fails().await, &["Provided Tunnel token is not valid"]);
}

#[tokio::test]
async fn a_taken_port_is_named() {
    let (mut stage, taken) = (stage().await, std::net::TcpListener::bind("127.0.0.1:0").unwrap());
    stage.set("PORT_TUNNEL", &taken.local_addr().unwrap().port().to_string()).start_api().await;
    assert_holds(&stage.run(&["tunnel", "start"]).fails().await, &["Set PORT_TUNNEL"]);
    drop(taken);
    open_tunnel(&stage).await;
}

#[tokio::test]
async fn settings_that_cannot_work_are_refused_and_an_old_quick_address_is_ignored() {
    let mut stage = stage().await;
    for (name, value, cure) in [
        ("PUBLIC_DOMAIN", "http://caravan.example", "an https address"),
        ("PUBLIC_DOMAIN", "caravan.example/canvas", "with no path"),
        ("CLOUDFLARED_TOKEN", "eyJhIjoi", "CLOUDFLARED_TOKEN needs a fixed public address"),
        ("TELEGRAM_WEBHOOK", "true", "TELEGRAM_WEBHOOK needs a fixed public address"),
    ] {
        assert_holds(&stage.set(name, value).start().fails().await, &[cure]);
        stage.unset(name);
    }
    stage.set("PUBLIC_DOMAIN", "https://long-gone.trycloudflare.com").start_api().await;
    open_tunnel(&stage).await;
}
