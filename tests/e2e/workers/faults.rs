//! What is refused, and what each refusal says.

use futures_util::StreamExt;

use super::*;

#[tokio::test]
async fn a_worker_runs_only_what_it_was_allowed_word_for_word() {
    let (stage, nats, user) = team("echo Ran").await;
    let _worker = nats.worker(&stage, "one", CODER).await;
    user.ask("/team set @ann runtime coder --fast", "Changed.").await;
    user.ask("@ann go", "--allow 'coder --fast'").await;
    user.ask("/team set @lead on far", "Changed.").await;
    user.ask("@lead go", "--allow native").await;
    let skipping =
        stage.run(&words("spawn subprocess coder -t t --on far --skip-permissions --task Go --wait")).fails().await;
    assert_holds(&skipping, &["--allow-skip-permissions"]);
    assert!(!stage.path("runs").exists());
}

#[tokio::test]
async fn placing_needs_the_grant_a_label_and_a_server() {
    let (mut stage, _nats, user) = team("").await;
    user.ask("/team set @ann on a.>", "is no label").await;
    stage.telegram.private(FRIEND).ask("/team new coders", "CARAVAN_RUNTIME_USERS").await;
    stage.cli(&["add-user", "eve", "password"]).await;
    let eve = stage.api().await.bearing(&stage.cli(&words("key new eve")).await);
    let topic = serde_json::json!({"question": "Why", "schedule_yaml": "plan: [{expert: 'data#temp#1', on: far}]"});
    assert_holds(&eve.post("/topics", topic).await.raw, &["CARAVAN_RUNTIME_USERS"]);

    let plain = Stage::new().await;
    for line in ["spawn subprocess native --on far", "worker --label far --allow native"] {
        assert_holds(&plain.run(&words(line)).fails().await, &["Set CARAVAN_NATS_URL"]);
    }
    assert_holds(&plain.run(&["status"]).fails().await, &["No gateway is running"]);
}

#[tokio::test]
async fn a_wrong_password_and_a_dead_server_are_named() {
    let (mut stage, dead) = (Stage::new().await, DeadPort::new());
    let nats = Nats::start(&mut stage, "").await;
    install(&stage, "coder", "");
    let address = dead.url.replace("http", "nats");
    for (name, value, message) in [
        ("CARAVAN_NATS_PASSWORD", "not-this-one", "refused the credentials"),
        ("CARAVAN_NATS_URL", &address, "cannot be reached"),
    ] {
        let mut command = nats.worker_command(&stage, "one", CODER);
        command.env(name, value);
        let printed = Process::spawn(command).fails().await;
        assert!(printed.contains(message) && !printed.contains("not-this-one"), "{printed}");
        stage.kill();
        stage.set(name, value).start().prints(message).await;
        stage.api().await;
        assert_holds(&stage.cli(&["status"]).await, &[message]);
    }
}

#[tokio::test]
async fn a_worker_of_another_version_says_so() {
    let mut stage = Stage::bare().await;
    let nats = Nats::start(&mut stage, "").await;
    install(&stage, "coder", "");
    let options = async_nats::ConnectOptions::new().user_and_password("gateway".into(), "gateway-secret".into());
    let later_gateway = options.connect(&nats.url).await.unwrap();
    let mut hellos = later_gateway.subscribe("caravan.hello").await.unwrap();
    let mut worker = Process::spawn(nats.worker_command(&stage, "one", CODER));
    later_gateway.publish(hellos.next().await.unwrap().reply.unwrap(), "99".into()).await.unwrap();
    assert_holds(&worker.fails().await, &["gateway version 99", "same release"]);
}

#[tokio::test]
async fn tls_needs_a_certificate_that_is_trusted() {
    let mut stage = Stage::bare().await;
    let request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key -out cert -subj /CN=nats \
        -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE";
    let made = std::process::Command::new("openssl").args(words(request)).current_dir(stage.path("")).output().unwrap();
    assert!(made.status.success(), "{made:?}");
    let tls = format!("tls {{ cert_file: {:?}, key_file: {:?} }}", stage.path("cert"), stage.path("key"));
    let nats = Nats::start(&mut stage, &tls).await;
    install(&stage, "coder", "");
    assert_holds(&Process::spawn(nats.worker_command(&stage, "one", CODER)).fails().await, &["CARAVAN_NATS_CA"]);
    let mut command = nats.worker_command(&stage, "one", CODER);
    command.env("CARAVAN_NATS_CA", stage.path("cert"));
    Nats::ready(command).await;
}
