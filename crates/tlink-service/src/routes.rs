//! What each path answers.

use std::io;
use std::sync::Arc;

use axum::Router;
use axum::body::Body;
use axum::extract::{Request, State};
use axum::http::{HeaderMap, HeaderValue, StatusCode, Uri, header};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use serde::Serialize;

use crate::guard::{Guard, protect};
use crate::notes::{Notes, malformed};
use crate::pages::{HTML, Pages};
use crate::queue::{Queue, Ticket};
use crate::refusal::{JSON, Refusal};
use crate::workers::{FAULT, Workers};
use crate::{Backend, BadNote, Form, Options};

struct Service {
    guard: Guard,
    queue: Queue,
    workers: Workers,
    pages: Pages,
}

type Shared = State<Arc<Service>>;

pub fn router(backend: impl Backend, options: &Options) -> io::Result<Router> {
    let service = Arc::new(Service {
        guard: Guard::new(options),
        queue: Queue::new(options),
        workers: Workers::new(backend, options.threads)?,
        pages: Pages::new(options),
    });
    Ok(Router::new()
        .route("/", get(|State(service): Shared| async move { service.pages.home() }))
        .route("/openapi.json", get(|State(service): Shared| async move { service.pages.description() }))
        .route("/health", get(|| async { ([(header::CONTENT_TYPE, JSON)], "{\"status\":\"ok\"}\n") }))
        .route("/extract", post(extract))
        .route("/timeline", post(timeline))
        .method_not_allowed_fallback(wrong_method)
        .fallback(wrong_path)
        .layer(middleware::from_fn_with_state(service.clone(), guarded))
        .with_state(service))
}

async fn guarded(State(service): Shared, request: Request, next: Next) -> Response {
    let verdict = service.guard.check(request.method(), request.headers());
    let mut response = match verdict {
        Ok(()) => next.run(request).await,
        Err(refusal) => {
            service.queue.discard(request.into_body());
            refusal.into_response()
        }
    };
    protect(response.headers_mut());
    response
}

async fn wrong_method(State(service): Shared, body: Body) -> Refusal {
    service.queue.discard(body);
    Refusal::new(StatusCode::METHOD_NOT_ALLOWED, "this path takes another method, which the Allow header names")
}

async fn wrong_path(State(service): Shared, body: Body) -> Refusal {
    service.queue.discard(body);
    Refusal::new(StatusCode::NOT_FOUND, "there is no such path: /openapi.json lists them")
}

async fn extract(State(service): Shared, uri: Uri, body: Body) -> Result<Response, Refusal> {
    let (body, ticket) = service.queue.admit(body).await?;
    if uri.query().is_some_and(|query| !query.is_empty()) {
        return Err(malformed("/extract takes no query"));
    }
    let Notes { notes, is_alone, .. } = service.workers.run(move |backend| Notes::read(backend, &body)).await??;
    let results = service.workers.each(notes, |backend, note| backend.extract(note)).await;
    if let Some(response) = conclude("/extract", &results, is_alone) {
        return Ok(response);
    }
    let (open, close) = if is_alone { ("", "\n") } else { ("[", "]\n") };
    let mut answer = Vec::from(open);
    for (place, result) in results.into_iter().enumerate() {
        answer.extend((place > 0).then_some(b','));
        answer.extend_from_slice(result.unwrap_or_else(|bad| json(&bad).into()).trim_ascii_end());
    }
    answer.extend_from_slice(close.as_bytes());
    Ok(answered(JSON, answer, ticket))
}

async fn timeline(State(service): Shared, uri: Uri, headers: HeaderMap, body: Body) -> Result<Response, Refusal> {
    let (body, ticket) = service.queue.admit(body).await?;
    let form = match uri.query().unwrap_or_default() {
        "" if headers.get(header::ACCEPT).is_some_and(|accept| accept == "text/html") => Form::Page,
        "" | "to=episodes" => Form::Episodes,
        "to=html" => Form::Page,
        _ => return Err(malformed("the query can be to=episodes or to=html")),
    };
    let Notes { notes, warnings, is_alone } = service.workers.run(move |backend| Notes::read(backend, &body)).await??;
    let results = service.workers.each(notes, move |backend, note| backend.prepare(note, form)).await;
    if let Some(response) = conclude("/timeline", &results, is_alone) {
        return Ok(response);
    }
    let errors = Vec::from_iter(results.iter().filter_map(|result| result.as_ref().err().cloned()));
    let notes = Vec::from_iter(results.into_iter().flatten());
    let timeline = service.workers.run(move |backend| backend.timeline(&notes, form)).await?;
    let timeline = timeline.map_err(|message| Refusal::new(StatusCode::PAYLOAD_TOO_LARGE, message))?;
    let mut response = match form {
        Form::Episodes => {
            let rest = format!(",\"errors\":{},\"warnings\":{}}}\n", json(&errors), json(&warnings));
            answered(JSON, ["{\"episodes\":".as_bytes(), timeline.as_slice(), rest.as_bytes()].concat(), ticket)
        }
        // The page holds the rest of its policy.
        Form::Page => ([(header::CONTENT_SECURITY_POLICY, "frame-ancestors 'none'")], answered(HTML, timeline, ticket))
            .into_response(),
    };
    response.headers_mut().insert("tlink-passed-over", HeaderValue::from(errors.len()));
    Ok(response)
}

/// Logs the counts. If the request was one bad note, this gives the answer.
fn conclude<T>(path: &str, results: &[Result<T, BadNote>], is_alone: bool) -> Option<Response> {
    let good = results.iter().flatten().count();
    tracing::debug!("{path}: {good} of {} notes have a result", results.len());
    let bad = results.first()?.as_ref().err().filter(|_| is_alone)?;
    let status = if bad.error == FAULT { StatusCode::INTERNAL_SERVER_ERROR } else { StatusCode::UNPROCESSABLE_ENTITY };
    Some((status, [(header::CONTENT_TYPE, JSON)], json(bad) + "\n").into_response())
}

fn answered(media_type: &'static str, answer: Vec<u8>, ticket: Ticket) -> Response {
    ([(header::CONTENT_TYPE, media_type)], ticket.exchange(answer)).into_response()
}

fn json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("the data has no maps")
}
