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

    #[track_caller]
    pub fn assert_error(&self, status: u16, code: &str, words: &str) {
        assert_eq!((self.status, &self.json["error"]["code"]), (status, &json!(code)), "{}", self.raw);
        super::assert_holds(self.json["error"]["message"].as_str().unwrap(), &[words]);
    }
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
