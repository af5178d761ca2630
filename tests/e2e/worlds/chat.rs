//! `/world`: from a sentence to two reports, on one gateway and between two.

use super::*;

/// Turn 3 waits for ever the first time that it is asked for.
fn stalling_once() -> impl FnMut(&Asked) -> Answer + Send {
    let mut has_stalled = false;
    move |asked| match asked.all().contains("Your side opened") && !std::mem::replace(&mut has_stalled, true) {
        true => Answer::never(),
        false => talk(asked),
    }
}

async fn fill_in(seat: &telegram::Seat, world: &telegram::Shown) -> telegram::Shown {
    seat.press(world, "Join");
    seat.sees("1/5 · Topics").await;
    for (answer, next) in
        [("-", "cannot be skipped"), ("ferries，Bridges", "2/5"), ("-", "3/5"), ("high", "could not read")]
    {
        seat.ask(answer, next).await;
    }
    seat.press(&seat.ask("１", "4/5").await, "Yes");
    seat.sees("5/5").await;
    seat.ask("I get seasick", "You are a member").await
}

async fn fill_in_on_qq(seat: &qq::Seat, world: &qq::Shown) -> qq::Shown {
    seat.press(world, "加入");
    seat.sees("1/5").await;
    for (answer, next) in [("bridges、围棋", "2/5"), ("－", "3/5"), ("1", "4/5"), ("没有", "5/5")] {
        seat.ask(answer, next).await;
    }
    seat.ask("-", "你已是").await
}

#[tokio::test]
async fn a_telegram_user_and_a_qq_guest_go_from_a_sentence_to_two_reports_across_a_kill() {
    let mut stage = Stage::new().await;
    stage.with_qq().start();
    stage.qq.is_connected().await;
    let (host, guest) = (stage.telegram.private(FRIEND), stage.qq.private(qq::STRANGER));
    stage.model.answers([Answer::text("displayName: Half"), Answer::text(&format!("```yaml\n{}\n```", club()))]);
    host.press(&host.ask("/world a club for weekend debates", "It asks for: Topics").await, "Create");
    assert_holds(stage.model.last_asked().last(), &["summary", "sessionTemplate.maxTurns"]);
    let world = host.sees("It is made").await;
    let joined = fill_in(&host, &world).await;
    host.press(&world, "Invite");
    let invitation = host.sees("admits one guest").await.text;
    let code = invitation.rsplit("start=").next().unwrap();
    stage.telegram.private(OPERATOR).sees("User200 has made an invitation").await;
    fill_in_on_qq(&guest, &guest.ask(code, "Weekend Debate Club").await).await;
    stage.qq.private("EE05").ask(code, "私人机器人").await;

    host.press(&joined, "Find people");
    host.press(&host.sees("2 in common").await, "DD04");
    host.sees("open with").await;
    stage.model.script(stalling_once());
    host.ask("Ferries are best", "DD04 has been asked").await;
    let request = guest.sees("Ferries are best").await;
    assert!(request.text.contains("ferries, Bridges") && !request.text.contains("seasick"), "{}", request.text);
    guest.press(&request, "接受");
    stage.model.is_asked(4).await;
    let card = host.sees("turn 3 of 4").await;
    assert_holds(&card.text, &["DD04 answers 1"]);
    host.ask("/status", "Running /world").await;
    host.reply(&card, "Be gentle");
    host.sees("Noted").await;
    stage.kill();
    stage.start();

    assert_holds(
        &host.sees("Report for User200.").await.text,
        &["DD04 gave yours 7", "User200 answers 1", "DD04 answers 2"],
    );
    assert_holds(&guest.sees("Report for DD04.").await.text, &["轮数已用完", "Ferries are best"]);
    let asked = &stage.model.asked()[2..];
    assert_eq!(Vec::from_iter(asked[..4].iter().map(owner_of)), ["DD04", "User200", "User200", "DD04"]);
    assert!(asked.len() == 6 && asked[2].system().contains("Be gentle"));
}

#[tokio::test]
async fn the_same_works_between_two_gateways_and_each_pays_with_its_own_model() {
    let (mut here, mut there) = (Stage::new().await, Stage::serving_qq().await);
    let port = here.start_api().await.url.rsplit(':').next().unwrap().to_owned();
    here.set("PORT_AGENT", &port).model.script(talk);
    there.model.script(stalling_once());
    let (host, visitor) = (here.telegram.private(FRIEND), there.qq.private(qq::OPERATOR));
    host.press(&host.ask(&format!("/world new {}", club()), "It asks for").await, "Create");
    fill_in(&host, &host.sees("It is made").await).await;
    let key = host.ask("/world key Mei", "shown only now").await.text;
    let line = key.lines().find(|line| line.starts_with("/world visit")).unwrap();
    there.qq.private(qq::FRIEND).ask(line, "private address").await;
    visitor.ask(&format!("{line}0"), "wrong").await;
    let joined = fill_in_on_qq(&visitor, &visitor.ask(line, "Weekend Debate Club").await).await;
    visitor.press(&joined, "找人");
    visitor.press(&visitor.sees("2 个共同点").await, "User200");
    visitor.sees("开场").await;
    visitor.ask("Bridges are best", "已向 User200").await;
    host.press(&host.sees("Bridges are best").await, "Accept");
    there.model.is_asked(1).await;
    here.kill();
    there.kill();
    there.start();
    there.model.is_asked(2).await;
    here.start();

    assert_holds(
        &host.sees("Report for User200.").await.text,
        &["Mei gave yours 7", "Mei answers 1", "User200 answers 2"],
    );
    assert_holds(&visitor.sees("Report for Mei.").await.text, &["User200 给你的智能体打了 7 分"]);
    let owners = |stage: &Stage| Vec::from_iter(stage.model.asked().iter().map(owner_of));
    assert_eq!([owners(&here), owners(&there)], [["User200"; 3], ["Mei"; 3]]);

    host.press(&host.ask("/world find bridges", "Pick one").await, "Mei");
    host.sees("open with").await;
    host.ask("Once more?", "has been asked").await;
    there.model.script(|_| Answer::never());
    visitor.press(&visitor.sees("Once more?").await, "接受");
    there.model.is_asked(4).await;
    visitor.ask("/stop", "已停止").await;
    host.sees("One side closed it").await;
    host.press(&host.ask("/world manage", "Change it with").await, "Revoke Mei");
    visitor.sees("不再接受你的密钥").await;
}

#[tokio::test]
async fn a_guest_has_their_world_and_nothing_else_until_the_operator_removes_them() {
    let mut stage = Stage::serving().await;
    let [operator, guest] = [OPERATOR, STRANGER].map(|user| stage.telegram.private(user));
    for (example, name) in
        [("marketplace", "Second-hand Market"), ("study-partners", "Study Partners"), ("Debate-Club", "Debate Club")]
    {
        operator.press(&operator.ask(&format!("/world new {example}"), name).await, "Create");
    }
    operator.sees_times("It is made", 3).await;
    let invitation = operator.ask("/world invite", "admits one guest").await.text;
    let start = format!("/start {}", invitation.rsplit("start=").next().unwrap());
    stage.telegram.private(FRIEND).ask(&start, "Debate Club").await;
    guest.ask(&start, "Debate Club").await;
    for text in ["hello", "/oasis why?", "/rule obey", "/canvas", "/link", "/retry"] {
        guest.ask(text, "You are a guest").await;
    }
    guest.ask("/world a world of my own", "A guest can only").await;
    guest.ask("/world join Study Partners", "There is no world").await;
    assert!(!guest.ask("/world list", "Debate Club").await.text.contains("Market"));
    stage.telegram.in_group(-777, STRANGER).ask("@caravan_bot hello", "bot is private").await;
    stage.telegram.in_group(GROUP, FRIEND).ask("/world", "private chat").await;
    assert!(stage.model.asked().is_empty());

    operator.press(&operator.ask("/people", "guest of a world").await, "User900");
    operator.settles().await;
    // A stranger is told only if the chat's pace has room, which all of the above has used up.
    stage.restart().await;
    guest.ask("/world", "bot is private").await;
}

#[tokio::test]
async fn requests_are_declined_blocked_and_auto_accepted_by_taps_and_a_slip_costs_nothing() {
    let (stage, owner) = founded(json!({"broadcast": {"enabled": true}})).await;
    let chat = stage.telegram.private(FRIEND);
    chat.ask("/world brwse", "There is no world brwse").await;
    chat.ask("/world find x", "Which world?").await;
    chat.ask("/world wk-caravan-123 http://somewhere", "Send /world visit").await;
    let (friend, ann) = (Member::joined(&owner, &FRIEND.to_string()).await, Member::joined(&owner, "ann").await);
    chat.ask("/world weekend debate club", "Members: 2").await;
    chat.ask("/world set summary: Mine now", "Only the world's owner and its admins").await;
    let request = ann.asks(&friend).await;
    chat.press(&chat.sees("asks for a conversation").await, "Block");
    chat.sees("Blocked: ann").await;
    assert_eq!(
        [&ann.get(&request).await.done()["status"], &ann.request(&friend.agent).await.done()["status"]],
        ["rejected"; 2]
    );
    chat.ask(&format!("/world chat {} Sorry", ann.agent), "ann has been asked").await;
    ann.does(
        &format!("/v1/chat-requests/{}", column(&ann.inbox("status=pending").await, "chatRequestId")[0]),
        "reject",
    )
    .await
    .done();
    chat.sees("has declined your request").await;

    owner.post(&format!("{WORLD}/broadcast"), json!({"message": "Doors open at six"})).await.done();
    chat.press(&chat.ask("/world requests", "has sent a broadcast").await, "Accept");
    chat.sees("It is a broadcast").await;
    assert!(stage.model.asked().is_empty());
    chat.ask(&format!("/world unblock {}", ann.agent), "Changed").await;
    chat.press(&chat.ask("/world auto", "without asking you: None").await, "From my worlds");
    chat.sees("without asking you: From my worlds").await;
    ann.asks(&friend).await;
    chat.press(&chat.sees("Report for User200.").await, "Posts");
    chat.sees_times("ann answers 1", 2).await;
    chat.ask("/world leave", "You have left").await;
}

#[tokio::test]
async fn a_visitor_pays_for_no_conversation_that_they_did_not_ask_for_and_leaving_stops_theirs() {
    let ((_here, owner), there) = (founded(json!({})).await, Stage::serving().await);
    let (ann, visitor) = (Member::joined(&owner, "ann").await, there.telegram.private(OPERATOR));
    let issued = owner.post(&format!("{WORLD}/keys"), json!({"displayName": "Mei"})).await.done();
    let [url, key] = ["url", "key"].map(|field| issued[field].as_str().unwrap());
    fill_in(&visitor, &visitor.ask(&format!("/world visit {url} {key}"), "Weekend Debate Club").await).await;
    visitor.sees("will store it").await;
    let answer = async |verb: &str| {
        let id = &column(&ann.inbox("status=pending").await, "chatRequestId")[0];
        ann.does(&format!("/v1/chat-requests/{id}"), verb).await.done();
    };
    visitor.ask(&format!("/world chat {} Hello", ann.agent), "has been asked").await;
    answer("reject").await;
    visitor.sees("has declined").await;
    let impostor = Member::bearing(&owner, key).await;
    impostor.request(&ann.agent).await.done();
    answer("accept").await;
    ann.asks(&impostor).await;
    let question = visitor.sees("asks for a conversation").await;
    assert!(there.model.asked().is_empty() && visitor.count("turn ") == 0);

    there.model.script(|_| Answer::never());
    visitor.press(&question, "Accept");
    there.model.is_asked(1).await;
    visitor.ask("/world leave", "You have left").await;
    visitor.sees("Stopped").await;
}

/// Moves every request 31 days into the past, in a store that is closed.
fn age_requests(stage: &Stage) {
    use redb::ReadableTable;
    let database = redb::Database::open(stage.path("caravan.redb")).unwrap();
    let tx = database.begin_write().unwrap();
    let mut table = tx.open_table(redb::TableDefinition::<(u64, &str, u64), &[u8]>::new("world requests")).unwrap();
    let rows = table.iter().unwrap().map(|row| serde_json::from_slice::<Value>(row.unwrap().1.value()).unwrap());
    for mut request in Vec::from_iter(rows) {
        for field in ["created_at", "expires_at"] {
            let time: jiff::Timestamp = request[field].as_str().unwrap().parse().unwrap();
            request[field] = json!((time - jiff::SignedDuration::from_hours(31 * 24)).to_string());
        }
        let key = (0, request["id"].as_str().unwrap(), 0);
        assert!(table.insert(key, request.to_string().as_bytes()).unwrap().is_some());
    }
    drop(table);
    tx.commit().unwrap();
}

#[tokio::test]
async fn the_sender_is_told_once_of_a_request_that_has_expired() {
    let (mut stage, owner) = founded(json!({})).await;
    let chat = stage.telegram.private(FRIEND);
    chat.ask("Hello", "re: Hello").await;
    let friend = Member::joined(&owner, &FRIEND.to_string()).await;
    let taken_back = friend.asks(&Member::joined(&owner, "bob").await).await;
    friend.does(&taken_back, "close").await.done();
    friend.asks(&Member::joined(&owner, "ann").await).await;
    stage.stop().await;
    age_requests(&stage);
    stage.start();
    chat.sees("ann · Weekend Debate Club has not answered your request").await;
    stage.restart().await;
    chat.ask("Again", "re: Again").await;
    assert_eq!(chat.count("has not answered"), 1);
}
