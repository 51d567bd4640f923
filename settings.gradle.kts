pluginManagement { includeBuild("gradle/build-logic") }

dependencyResolutionManagement { repositories { mavenCentral() } }

rootProject.name = "gpufacts-build"

fun module(name: String, folder: String) {
    include(name)
    project(":$name").projectDir = file(folder)
}

module("native", "native")
module("gpufacts", "java/core")
module("gpufacts-micrometer", "java/micrometer")
module("gpufacts-spark", "java/spark")
module("gpufacts-testkit", "java/testkit")
module("bench", "java/bench")
module("test-support", "tests/support")
module("consumer-tests", "tests/consumers")
module("spark-tests", "tests/spark")
module("windows-tests", "tests/windows")
module("gpu-tests", "tests/gpu")
