//! A client of the binary's endpoint.

use serde_json::{Value, json};

use super::model::gather;

pub const OPERATOR_KEY: &str = "sk-operator";
pub const INTERNAL_TOKEN: &str = "internal";

#[derive(Clone)]
pub struct Api {
    pub url: String,
    bearer: Option<String>,
    client: reqwest::Client,
}

/// A response, with a stream gathered into the completion that it amounts to.
#[derive(Debug)]
pub struct Got {
    pub status: u16,
    pub raw: String,
    pub json: Value,
}

impl Got {
    pub async fn from(response: reqwest::Response) -> Self {
        let (status, raw) = (response.status().as_u16(), response.text().await.unwrap());
        let json = if raw.starts_with("data: ") {
            gather(raw.as_bytes())
        } else {
            serde_json::from_str(&raw).unwrap_or_default()
        };
        Self { status, raw, json }
    }

    pub fn message(&self) -> &Value {
        &self.json["choices"][0]["message"]
    }

    #[track_caller]
    pub fn text(&self) -> &str {
        assert!(self.status == 200 && self.json["error"].is_null(), "{}", self.raw);
        self.message()["content"].as_str().unwrap()
    }

    /// The path of the topic that has been started.
    #[track_caller]
    pub fn topic(&self) -> String {
        assert_eq!((self.status, &self.json["status"]), (200, &json!("pending")), "{}", self.raw);
        format!("/topics/{}", self.json["topic_id"].as_str().unwrap())
    }

    #[track_caller]
    pub fn assert_detail(&self, status: u16, words: &[&str]) {
        assert_eq!(self.status, status, "{}", self.raw);
        super::assert_holds(self.json["detail"].as_str().unwrap(), words);
    }

    #[track_caller]
    pub fn assert_error(&self, status: u16, code: &str, words: &str) {
        assert_eq!((self.status, &self.json["error"]["code"]), (status, &json!(code)), "{}", self.raw);
        super::assert_holds(self.json["error"]["message"].as_str().unwrap(), &[words]);
    }
}

/// One field of each item of a list, as text.
pub fn column(list: &Value, field: &str) -> Vec<String> {
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    list.as_array().unwrap().iter().map(|item| text(&item[field])).collect()
}

pub fn question(model: &str, text: &str) -> Value {
    json!({"model": model, "messages": [{"role": "user", "content": text}]})
}

/// `body`, with these fields too.
pub fn with(mut body: Value, fields: Value) -> Value {
    body.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    body
}

impl Api {
    pub fn new(url: String) -> Self {
        Self { url, bearer: Some(OPERATOR_KEY.to_owned()), client: super::client() }
    }

    /// An empty one is none.
    pub fn bearing(&self, bearer: &str) -> Self {
        Self { bearer: (!bearer.is_empty()).then(|| bearer.to_owned()), ..self.clone() }
    }

    pub fn request(&self, method: reqwest::Method, path: &str) -> reqwest::RequestBuilder {
        let request = self.client.request(method, format!("{}{path}", self.url));
        self.bearer.iter().fold(request, |request, bearer| request.bearer_auth(bearer))
    }

    pub async fn get(&self, path: &str) -> Got {
        Got::from(self.request(reqwest::Method::GET, path).send().await.unwrap()).await
    }

    pub async fn send(&self, method: &str, path: &str, body: Value) -> Got {
        let request = self.request(method.parse().unwrap(), path);
        Got::from(if body.is_null() { request } else { request.json(&body) }.send().await.unwrap()).await
    }

    /// Starts a topic with this workflow and these further fields, and returns its path.
    pub async fn convene(&self, yaml: &str, fields: Value) -> String {
        self.post("/topics", with(json!({"question": "The ferry question", "schedule_yaml": yaml}), fields))
            .await
            .topic()
    }

    /// The topic at this path, once it is over.
    pub async fn outcome(&self, topic: &str) -> Value {
        self.get(&format!("{topic}/conclusion?timeout=60")).await;
        self.get(topic).await.json
    }

    pub async fn run(&self, yaml: &str, fields: Value) -> Value {
        self.outcome(&self.convene(yaml, fields).await).await
    }

    pub async fn open(&self, path: &str, body: impl ToString) -> reqwest::Response {
        self.request(reqwest::Method::POST, path).body(body.to_string()).send().await.unwrap()
    }

    pub async fn post(&self, path: &str, body: impl ToString) -> Got {
        Got::from(self.open(path, body).await).await
    }

    pub async fn complete(&self, body: impl ToString) -> Got {
        self.post("/v1/chat/completions", body).await
    }

    pub async fn ask(&self, model: &str, text: &str) -> Got {
        self.complete(question(model, text)).await
    }

    pub async fn stream(&self, model: &str, text: &str) -> Got {
        self.complete(with(question(model, text), json!({"stream": true}))).await
    }
}
