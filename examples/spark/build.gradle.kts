plugins { java }

repositories {
    // `./dev install` puts gpufacts here.
    mavenLocal { content { includeGroup("ai.gpufacts") } }
    mavenCentral()
}

// spark-submit supplies both at run time. The jar runs on Spark 3.5 and 4.x.
dependencies {
    compileOnly("ai.gpufacts:gpufacts-spark:0.2.0")
    compileOnly("org.apache.spark:spark-core_2.12:3.5.8")
}

tasks.compileJava { options.release = 11 }

tasks.jar { manifest.attributes("Main-Class" to "example.SparkBranch") }
