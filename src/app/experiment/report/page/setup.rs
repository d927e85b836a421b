//! The page's last section: machines, versions and settings.

use maud::{Markup, html};

use super::{MAX_LISTED, MAX_VARIANTS, left_out};
use crate::app::experiment::report::provenance::{Provenance, Settings};
use crate::app::experiment::report::words;
use crate::app::experiment::report::words::counted;
use crate::app::experiment::result::Results;

/// Of a key whose value differs among a variant's runs.
const MAX_VALUES: usize = 3;

pub fn section(results: &Results) -> Markup {
    let found = Provenance::of(results);
    html! {
        @if !found.machines.is_empty() {
            h2 { "Machines and versions" }
            ul {
                @for (machine, used) in found.machines.iter().take(MAX_LISTED) {
                    li {
                        (machine) ": " (counted(used.runs, "run"))
                        " on " (counted(used.hosts.len(), "host"))
                    }
                }
            }
            (left_out(found.machines.len(), MAX_LISTED))
            ul {
                @for (version, &runs) in found.versions.iter().take(MAX_LISTED) {
                    li { "Version " (version) ": " (counted(runs, "run")) }
                }
            }
            (left_out(found.versions.len(), MAX_LISTED))
            h2 { "Settings" }
            table.settings {
                @if !found.shared_settings.is_empty() {
                    tr { th scope="row" { em { "all variants" } } (cell(&found.shared_settings)) }
                }
                @for variant in found.variants.iter().take(MAX_VARIANTS) {
                    tr { th scope="row" { (words::name(variant.name)) } (cell(&variant.own)) }
                }
            }
            (left_out(found.variants.len(), MAX_VARIANTS))
        }
    }
}

fn cell(settings: &Settings) -> Markup {
    html! {
        td {
            @if settings.is_empty() { "–" }
            @for (key, values) in settings {
                code {
                    (words::name(key)) "="
                    @for (index, value) in values.iter().take(MAX_VALUES).enumerate() {
                        @if index > 0 { " or " }
                        (words::clipped(value, words::SENTENCE))
                    }
                    @if values.len() > MAX_VALUES { " or …" }
                }
                " "
            }
        }
    }
}
