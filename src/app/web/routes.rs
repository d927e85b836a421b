//! From a method and a path to the code that answers. `docs/web.md` describes each route.

use hyper::StatusCode;
use serde::de::DeserializeOwned;

use super::reply::{Refusal, Reply};
use super::{Site, jobs, levels};

macro_rules! page_files {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("page/", $name)))),*] };
}

const PAGE: &[(&str, &str)] = &page_files![
    "index.html",
    "style.css",
    "api.js",
    "board.js",
    "dom.js",
    "editor.js",
    "game.js",
    "jobs.js",
    "level.js",
    "main.js",
    "player.js",
    "solver.js",
    "sources.js",
    "stage.js",
    "viewer.js"
];

pub fn route(site: &Site, method: &str, path: &str, body: &[u8]) -> Result<Reply, Refusal> {
    let parts: Vec<_> = path.split('/').skip(1).collect();
    let (searches, folder) = (&site.searches, site.jobs.as_deref());
    Ok(match (method, &parts[..]) {
        ("GET" | "HEAD", [name]) => page_file(name)?,
        ("GET", ["api", "packs"]) => levels::packs().into(),
        ("GET", ["api", "packs", number]) => levels::pack(number)?,
        ("POST", ["api", "open"]) => levels::open(body)?,
        ("POST", ["api", "check"]) => levels::check(&parse(body)?).into(),
        ("POST", ["api", "convert"]) => levels::convert(&parse(body)?)?.into(),
        ("POST", ["api", "hint"]) => searches.hint(&parse(body)?)?.into(),
        ("POST", ["api", "runs"]) => searches.start(parse(body)?)?.into(),
        ("GET", ["api", "runs"]) => searches.list().into(),
        ("GET", ["api", "runs", id]) => searches.look(id)?.into(),
        ("GET", ["api", "runs", id, "level"]) => searches.level(id)?.into(),
        ("POST", ["api", "runs", id, "stop"]) => searches.stop(id)?.into(),
        ("GET", ["api", "jobs"]) => jobs::list(folder).into(),
        ("GET", ["api", "jobs", id]) => jobs::view(folder, id)?.into(),
        ("GET" | "HEAD" | "POST", _) => return Err(Refusal::missing("route")),
        _ => {
            let why = "the methods are GET and POST";
            return Err(Refusal::new(StatusCode::METHOD_NOT_ALLOWED, why));
        }
    })
}

fn page_file(name: &str) -> Result<Reply, Refusal> {
    let name = if name.is_empty() { "index.html" } else { name };
    let (_, text) = PAGE
        .iter()
        .find(|file| file.0 == name)
        .ok_or_else(|| Refusal::missing("file"))?;
    let kind = match name.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        _ => "text/javascript; charset=utf-8",
    };
    Ok(Reply::new(kind, *text))
}

fn parse<T: DeserializeOwned>(body: &[u8]) -> Result<T, Refusal> {
    serde_json::from_slice(body)
        .map_err(|why| Refusal::bad(format_args!("the request's JSON is wrong: {why}")))
}
