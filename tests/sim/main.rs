//! The physics through its public interface, against closed forms.

mod behaviour;
mod closed_forms;
mod contact;
mod drape_test;
mod extremes;
mod fans;
mod irregular;
mod meshes;
mod sewing;
mod sheet;
mod spring;
mod stability;
mod tearing;
mod weave;
mod weight;
