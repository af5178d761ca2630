//! The OpenAPI document: that it is whole and true, and that no route in it serves the wrong person.

use std::collections::BTreeMap;
use std::path::Path;

use super::schema::Schemas;
use super::*;

const COPY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/web/openapi.json");

#[tokio::test]
async fn the_copy_that_the_canvas_is_typed_from_is_current() {
    let (_stage, api) = serving().await;
    let served = api.get("/openapi.json").await.json;
    if std::env::var_os("RENEW").is_some() {
        std::fs::write(COPY, format!("{served:#}\n")).unwrap();
    }
    let copy: Value = serde_json::from_slice(&std::fs::read(COPY).unwrap()).unwrap();
    assert!(copy == served, "web/openapi.json is stale. Renew it with: RENEW=1 cargo test --test e2e app::document");
}

/// It stands in all that Ana has, and in none of her ids.
const PRIVATE: &str = "ana-private";

struct Route {
    method: String,
    path: String,
    operation: Value,
}

impl Route {
    fn all_in(document: &Value) -> Vec<Self> {
        let paths = document["paths"].as_object().unwrap().iter();
        let routes = paths.flat_map(|(path, methods)| {
            let route = |(method, operation): (&String, &Value)| Self {
                method: method.to_uppercase(),
                path: path.clone(),
                operation: operation.clone(),
            };
            methods.as_object().unwrap().iter().map(route)
        });
        routes.collect()
    }

    fn is_open(&self) -> bool {
        self.operation["security"].as_array().is_some_and(|ways| ways.contains(&json!({})))
    }

    fn is_operators(&self) -> bool {
        let starts = ["/api/operator/", "/api/tunnel", "/metrics", "/system_trigger", "/sessions/openclaw"];
        starts.iter().any(|start| self.path.starts_with(start)) || self.method == "GET" && self.path == "/v1/feedback"
    }

    /// With each choice of ids for the parameters that it must have.
    fn urls(&self, ids: &[String]) -> Vec<String> {
        let parameters = self.operation["parameters"].as_array().into_iter().flatten();
        parameters.filter(|parameter| parameter["required"] == true).fold(
            vec![format!("{}?", self.path)],
            |urls, parameter| {
                let name = text(&parameter["name"]);
                let fill = |url: &String, id: &String| match text(&parameter["in"]) {
                    "path" => url.replace(&format!("{{{name}}}"), id),
                    _ => format!("{url}&{name}={id}"),
                };
                urls.iter().flat_map(|url| ids.iter().map(move |id| fill(url, id))).collect()
            },
        )
    }

    fn body(&self, document: &Value, word: &str) -> Value {
        let schema = self.operation.pointer("/requestBody/content/application~1json/schema");
        schema.map(|schema| Schemas(document).example(schema, word)).unwrap_or_default()
    }

    fn response(&self, status: &str) -> Option<&Value> {
        self.operation.pointer(&format!("/responses/{status}/content/application~1json/schema"))
    }
}

/// Gives Ana one of everything, and returns the ids.
async fn furnish(ana: &Api, friend: &Api) -> Vec<String> {
    let team = ana.ok("POST", "/api/templates/bug-hunt/deploy", json!({"name": PRIVATE})).await;
    let (team, agent) = (text(&team["team"]["id"]), text(&team["agents"][0]["id"]));
    ana.ok("PATCH", &format!("/api/agents/{agent}"), json!({"role": PRIVATE})).await;
    ana.ok("PUT", &format!("/api/team-rules/{team}"), json!({"content": PRIVATE})).await;
    ana.ok("PUT", &format!("/api/positions/{team}"), json!({"positions": {PRIVATE: {"x": 1, "y": 2}}})).await;
    let task = ana.ok("POST", &format!("/api/team/{team}/task"), json!({"subject": PRIVATE})).await;
    ana.ok("POST", "/workflows", json!({"name": "flow", "schedule_yaml": format!("# {PRIVATE}\n{FAN_IN}")})).await;
    ana.ok("POST", "/experts/user", json!({"name": "Sage", "tag": "sage", "persona": PRIVATE})).await;
    let topic = ana.run("plan: [{expert: 'sage#oasis#1'}]", json!({"question": PRIVATE, "max_rounds": 1})).await;
    let run = ana.read(&format!("/api/runs/{}", text(&topic["topic_id"]))).await;
    let job = ana.ok("POST", "/tasks", json!({"cron": "in 300 days", "text": PRIVATE})).await;
    let rules = ana.ok("POST", "/api/rules", json!({"text": PRIVATE})).await;
    ana.upload("MEMORY.md", PRIVATE).await;
    ana.tell("talk", PRIVATE).await;
    ana.turns("talk").await;
    let (world, profile) =
        ("ugc-weekend-debate-club", json!({"profile": {"topics": ["ferries"], "weakness": PRIVATE}}));
    ana.ok("POST", "/v1/worlds", crate::worlds::club()).await;
    for member in [ana, friend] {
        member.ok("POST", &format!("/v1/worlds/{world}/join"), profile.clone()).await;
    }
    let peer = friend.read("/v1/world-account").await["agentId"].take();
    let request = json!({"worldId": world, "agentCode": peer, "openingMessage": PRIVATE});
    let request = ana.ok("POST", "/v1/chat-requests", request).await;
    friend.ok("POST", &format!("/v1/chat-requests/{}/accept", text(&request["chatRequestId"])), Value::Null).await;
    let conversation = ana.read_once("/api/runs?kind=world", |listed| listed["runs"][0]["status"] == "done").await;
    friend.read_once("/api/runs", |listed| listed["runs"][0]["status"] == "done").await;
    let conversation = &conversation["runs"][0]["id"];
    assert_eq!(ana.get(&format!("/api/runs/{}/steps/0", text(conversation))).await.status, 404);
    let (me, sign_ins) = (ana.read("/api/me").await, ana.read("/api/sign-ins").await);
    let made = [
        &task["task_id"],
        &run["id"],
        &run["topic"],
        &job["task_id"],
        &rules[0]["id"],
        &request["chatRequestId"],
        conversation,
        &me["id"],
        &sign_ins[0]["id"],
    ];
    let chosen = [team, agent, world, "flow", "sage", "MEMORY.md", "talk", "0", "bug-hunt", "auto"];
    chosen.into_iter().map(str::to_owned).chain(made.map(|id| id.to_string().replace('"', ""))).collect()
}

/// All that can be read with these ids, by URL. Each answer must be as the document says, and each route give one.
async fn survey(api: &Api, document: &Value, ids: &[String], is_wanted: fn(&Route) -> bool) -> BTreeMap<String, Value> {
    let mut found = BTreeMap::new();
    for route in Route::all_in(document).iter().filter(|route| route.method == "GET" && is_wanted(route)) {
        let (Some(schema), before) = (route.response("200"), found.len()) else { continue };
        for url in route.urls(ids) {
            let got = api.get(&url).await;
            let schema = if got.status == 200 { schema } else { route.response("default").unwrap() };
            assert_eq!(Schemas(document).check(schema, &got.json), Ok(()), "{url}");
            found.extend((got.status == 200).then_some((url, got.json)));
        }
        assert!(found.len() > before, "nothing was found at {}: have furnish() make one", route.path);
    }
    found
}

#[tokio::test]
async fn no_route_answers_without_credentials_but_those_that_say_so() {
    let (_stage, api) = serving().await;
    let document = api.read("/openapi.json").await;
    let (open, guarded): (Vec<_>, Vec<_>) = Route::all_in(&document).into_iter().partition(Route::is_open);
    assert_eq!(
        Vec::from_iter(open.iter().map(|route| route.path.as_str())),
        ["/api/live", "/api/sign-in", "/healthz", "/openapi.json", "/v1/models"]
    );
    for (route, bearer) in guarded.iter().flat_map(|route| [(route, ""), (route, "wrong")]) {
        let url = &route.urls(&["1".to_owned()])[0];
        let got = api.bearing(bearer).send(&route.method, url, route.body(&document, "1")).await;
        assert_eq!(got.status, if route.path == "/system_trigger" { 403 } else { 401 }, "{} {url}", route.method);
    }
}

#[tokio::test]
async fn no_route_shows_or_changes_what_is_anothers() {
    let (stage, api) = serving().await;
    let (ana, bo) = (person(&stage, &api, "ana").await, person(&stage, &api, "bo").await);
    let (document, ids) = (api.read("/openapi.json").await, furnish(&ana, &person(&stage, &api, "cy").await).await);
    // What she has spent reaches the store in its own time.
    let is_hers =
        |route: &Route| !route.is_operators() && !["/api/me", "/api/live/poll"].contains(&route.path.as_str());
    let before = survey(&ana, &document, &ids, is_hers).await;
    assert!(before.values().filter(|answer| answer.to_string().contains(PRIVATE)).count() > 20);

    for route in Route::all_in(&document).iter().filter(|route| !route.is_open()) {
        let (urls, has_body) = (route.urls(&ids), route.operation["requestBody"].is_object());
        let asked = urls
            .iter()
            .map(|url| (url.clone(), "x"))
            .chain(ids.iter().filter(|_| has_body).map(|id| (urls[0].clone(), id.as_str())));
        for (url, word) in asked.chain([(format!("{}&user_id=ana", urls[0]), "ana")]) {
            let got = bo.send(&route.method, &url, route.body(&document, word)).await;
            let is_refused = [401, 403].contains(&got.status);
            assert!(!got.raw.contains(PRIVATE) && got.status < 500, "{} {url}: {}", route.method, got.raw);
            assert!(is_refused || !route.is_operators(), "{} {url}: {}", route.method, got.status);
        }
    }
    let after = survey(&ana, &document, &ids, is_hers).await;
    before.iter().for_each(|(url, answer)| assert_eq!(after.get(url), Some(answer), "{url}"));
    survey(&api, &document, &ids, |route| {
        route.is_operators() || ["/api/me", "/api/live/poll"].contains(&&*route.path)
    })
    .await;
}

/// The paths that the source gives to a router by hand.
fn routed_by_hand(path: &Path) -> Vec<String> {
    if let Ok(entries) = path.read_dir() {
        return entries.flat_map(|entry| routed_by_hand(&entry.unwrap().path())).collect();
    }
    // That is a listener of its own, for the command line alone.
    if path.ends_with("control.rs") {
        return Vec::new();
    }
    let source = std::fs::read_to_string(path).unwrap();
    let paths = source.split(".route(").skip(1).filter_map(|rest| rest.trim_start().strip_prefix('"')?.split_once('"'));
    paths.map(|(path, _)| path.replace('*', "")).collect()
}

#[tokio::test]
async fn all_that_is_served_is_described() {
    let (_stage, api) = serving().await;
    let document = api.read("/openapi.json").await;
    let paths = routed_by_hand(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src/http"));
    assert!(paths.contains(&"/healthz".to_owned()));
    for path in paths.iter().filter(|path| *path != "/" && !path.starts_with("/assets/")) {
        assert!(document["paths"][path].is_object(), "{path} is served, and http/openapi.rs lacks it");
    }
    for (path, described) in document["paths"].as_object().unwrap() {
        for method in ["get", "post", "put", "patch", "delete"].into_iter().filter(|method| described[method].is_null())
        {
            let got = api.bearing("").send(&method.to_uppercase(), &path.replace(['{', '}'], ""), Value::Null).await;
            assert_eq!(got.status, 405, "{method} {path} is served, and is not described");
        }
    }
    let mut names =
        Vec::from_iter(Route::all_in(&document).iter().map(|route| route.operation["operationId"].to_string()));
    names.sort();
    assert_eq!(names.windows(2).find(|pair| pair[0] == pair[1]), None);
    for name in document.to_string().split("#/components/schemas/").skip(1).map(|rest| rest.split('"').next().unwrap())
    {
        assert!(document["components"]["schemas"][name].is_object(), "no schema {name}");
    }
}
