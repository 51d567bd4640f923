package ai.gpufacts.support;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.Tag;

/**
 * Marks a test that {@code ./dev verify} runs and {@code ./dev test} leaves out, because it needs
 * the release build, a download or a Spark cluster, or takes over 3 seconds.
 */
@Tag("release")
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.TYPE, ElementType.METHOD})
public @interface ReleaseCheck {}
