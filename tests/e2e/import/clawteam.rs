use super::*;

fn home() -> Source {
    let source = Source::of("clawteam");
    let members = json!([{"name": "helper", "agentId": "b", "agentType": "tester"}, {"name": "chief", "agentId": "a"}]);
    let cost = json!({"agentName": "chief", "provider": "", "model": "", "inputTokens": 1, "outputTokens": 2,
        "costCents": 30.0, "reportedAt": "2026-03-01T10:00:00.123456+00:00"});
    source
        .write(
            "config.json",
            json!({"data_dir": "data", "workspace": "never", "user": "theirs", "skip_permissions": true}),
        )
        .write("templates/pair.toml", "[template]\nname = 'pair'\n[template.leader]\nname = 'lead'\n")
        .write("templates/bad.toml", "[template]\nname = 'bad'\n")
        .write(
            "data/teams/shed/config.json",
            json!({"name": "shed", "leadAgentId": "a", "budgetCents": 500, "members": members}),
        )
        .write("data/teams/shed/inboxes/chief/msg-1.json", "{}")
        .write("data/teams/torn/config.json", "{\"name\":")
        .write("data/costs/shed/cost-1.json", cost)
        .write("data/tasks/shed/task-torn.json", "");
    let tasks = [
        json!({"subject": "roof", "status": "blocked", "blockedBy": ["t3", "t2"], "priority": "high"}),
        json!({"subject": "floor", "status": "completed", "blocks": ["t3"]}),
        json!({"subject": "plan", "status": "completed"}),
        json!({"subject": "walls", "status": "in_progress", "owner": "helper", "lockedBy": "helper", "lockedAt": ""}),
        json!({"subject": "paint", "status": "blocked", "blockedBy": ["gone"]}),
        json!({"subject": "egg", "status": "blocked", "blockedBy": ["t6"]}),
        json!({"subject": "hen", "status": "blocked", "blockedBy": ["t5"]}),
    ];
    for (place, task) in tasks.into_iter().enumerate() {
        let own = json!({"id": format!("t{place}"), "createdAt": format!("2026-03-01T10:00:0{place}+00:00")});
        source.write(&format!("data/tasks/shed/task-{}.json", 9 - place), with(task, own));
    }
    source
}

#[tokio::test]
async fn teams_come_with_their_tasks_and_links_once_with_or_without_a_gateway() {
    for has_gateway in [false, true] {
        let (mut stage, source) = (Stage::new().await, home());
        if has_gateway {
            stage.start_api().await;
        }
        stage.cli(&["config", "set", "user", "mine"]).await;
        let rehearsal = source.import(&stage, &["--dry-run"]).await;
        assert_eq!(stage.cli_json(&["team", "discover"]).await, json!([]));
        let report = source.import(&stage, &[]).await;
        assert_eq!(report.items("brought"), rehearsal.items("brought"));
        assert_eq!(report.items("left"), rehearsal.items("left"));
        assert_eq!(report.items("brought"), ["config.workspace", "templates/pair", "teams/shed"]);
        report.assert_left("config.skip_permissions", "asks before");
        report.assert_left("templates/bad", "leader");
        report.assert_left("teams/torn", "line 1");
        report.assert_left("teams/shed", "inboxes");
        report.assert_left("teams/shed/task-torn.json", "line 1");
        report.assert_left("teams/shed/tasks/t4", "waited for gone");
        assert!(report.items("left").contains(&"teams/shed/tasks/t6".to_owned()));
        for (key, value) in [("user", "mine"), ("workspace", "never"), ("skip_permissions", "false")] {
            assert_eq!(stage.cli(&["config", "get", key]).await, value);
        }
        assert_holds(&stage.cli(&["template", "show", "pair"]).await, &["lead"]);
        assert_eq!(stage.cli_json(&["team", "discover"]).await[0]["leader"], "chief");
        let spent = stage.cli_json(&["cost", "show", "shed"]).await;
        assert_eq!([&spent["totalCostCents"], &spent["budgetCents"]], [30.0, 500.0]);

        let tasks = stage.cli_json(&["task", "list", "shed"]).await;
        assert_eq!(column(&tasks, "subject"), ["roof", "floor", "plan", "walls", "paint", "egg", "hen"]);
        assert_eq!(column(&tasks, "status")[..5], ["blocked", "completed", "completed", "pending", "pending"]);
        assert_eq!([&tasks[0]["priority"], &tasks[3]["owner"]], ["high", "helper"]);
        let ids = column(&tasks, "id");
        stage.cli(&["task", "update", "shed", &ids[3], "--status", "completed"]).await;
        assert!(source.import(&stage, &[]).await.items("brought").is_empty());
        assert_eq!(stage.cli_json(&["task", "get", "shed", &ids[0]]).await["status"], "pending");

        stage.cli(&["team", "cleanup", "shed", "--force"]).await;
        assert!(source.import(&stage, &[]).await.items("brought").is_empty());
        assert!(stage.model.asked().is_empty());
    }
}
