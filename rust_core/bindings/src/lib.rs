//! `wugd._core`: the engine's types and calls, as Python sees them. Its stubs are `_core.pyi`.

mod call;
mod tableaux;

#[pyo3::pymodule]
mod _core {
    #[pymodule_export]
    use super::call::Control;
    #[pymodule_export]
    use super::tableaux::Tableaux;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
