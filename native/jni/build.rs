//! Link options of the JNI library.

fn main() {
    // The JVM closes a library when its class loader is collected, but thread-local destructors,
    // threads stuck in a driver and CUPTI's callbacks would still run its code.
    if std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|os| os == "linux" || os == "android") {
        println!("cargo::rustc-cdylib-link-arg=-Wl,-z,nodelete");
    }
    // This makes the library runnable as a program. See src/child.rs.
    if std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|os| os == "linux") {
        println!("cargo::rustc-cdylib-link-arg=-Wl,-e,gpufacts_child");
    }
}
