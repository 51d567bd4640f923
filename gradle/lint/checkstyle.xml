<?xml version="1.0"?>
<!DOCTYPE module PUBLIC "-//Checkstyle//DTD Checkstyle Configuration 1.3//EN"
  "https://checkstyle.org/dtds/configuration_1_3.dtd">
<!-- Layout is the formatter's job. These checks are for mistakes and names. -->
<module name="Checker">
  <module name="FileLength"><property name="max" value="450"/></module>
  <module name="RegexpSingleline">
    <property name="id" value="companion"/>
    <property name="format" value="ai\.gpufacts\.internal\.(?!(Discovery|GpuAssigner|GpuFault|PolledGpu|SimulationFiles|Survey|SurveyReport)\b)"/>
    <property name="message" value="The Spark, Micrometer and testkit jars may use only the classes of ai.gpufacts.internal that this rule lists."/>
  </module>
  <!-- The rule above applies only to the main sources of those three jars. -->
  <module name="SuppressionSingleFilter">
    <property name="id" value="companion"/>
    <property name="files" value="^(?!.*java.(micrometer|spark|testkit).src.main.)"/>
  </module>
  <module name="TreeWalker">
    <module name="AvoidStarImport"/>
    <module name="ConstantName"/>
    <module name="CovariantEquals"/>
    <module name="DefaultComesLast"/>
    <module name="EmptyCatchBlock"/>
    <module name="EmptyStatement"/>
    <module name="EqualsHashCode"/>
    <module name="FallThrough"/>
    <module name="FinalClass"/>
    <module name="HideUtilityClassConstructor"/>
    <module name="LocalVariableName"/>
    <module name="MemberName"/>
    <module name="MethodLength"><property name="max" value="70"/></module>
    <module name="MissingOverride"/>
    <module name="MissingSwitchDefault"/>
    <module name="ModifierOrder"/>
    <module name="NeedBraces"/>
    <module name="OneTopLevelClass"/>
    <module name="ParameterName"/>
    <module name="SimplifyBooleanExpression"/>
    <module name="SimplifyBooleanReturn"/>
    <module name="StringLiteralEquality"/>
    <module name="TypeName"/>
    <module name="UnusedImports"/>
    <module name="UnusedLocalVariable"/>
  </module>
</module>
