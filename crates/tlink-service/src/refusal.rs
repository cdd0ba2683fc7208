//! The answer to a request that is refused as a whole.

use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};

pub const JSON: &str = "application/json";

/// A status with its reason, which repeats nothing of the request.
pub struct Refusal {
    pub status: StatusCode,
    message: String,
}

impl Refusal {
    pub fn new(status: StatusCode, message: impl Into<String>) -> Self {
        Self { status, message: message.into() }
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        tracing::debug!("refused a request with {}: {}", self.status, self.message);
        let body = serde_json::json!({ "error": self.message }).to_string() + "\n";
        // The request's body may never come, and the next request must not be taken for it.
        let headers = [(header::CONTENT_TYPE, JSON), (header::CONNECTION, "close")];
        let mut response = (self.status, headers, body).into_response();
        let (name, value) = match self.status {
            StatusCode::UNAUTHORIZED => (header::WWW_AUTHENTICATE, "Bearer"),
            StatusCode::SERVICE_UNAVAILABLE => (header::RETRY_AFTER, "1"),
            _ => return response,
        };
        response.headers_mut().insert(name, HeaderValue::from_static(value));
        response
    }
}
