<?xml version="1.0" encoding="UTF-8"?>
<!-- Every toll is quoted within 1.5 s, and the drivers are notified when one is not. -->
<SLA xmlns="http://www.ibm.com/wsla" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" name="Tolls">
  <Parties>
    <ServiceProvider name="TollAuthority"/>
    <ServiceConsumer name="Drivers"/>
  </Parties>
  <ServiceDefinition name="LinearRoad">
    <Operation name="QuoteToll">
      <SLAParameter name="TollLatency" type="double" unit="seconds">
        <Metric>ResponseTime</Metric>
      </SLAParameter>
    </Operation>
  </ServiceDefinition>
  <Obligations>
    <ServiceLevelObjective name="InTime">
      <Obliged>TollAuthority</Obliged>
      <Expression>
        <Predicate xsi:type="Less">
          <SLAParameter>TollLatency</SLAParameter>
          <Value>1.5</Value>
        </Predicate>
      </Expression>
      <EvaluationEvent>NewValue</EvaluationEvent>
    </ServiceLevelObjective>
    <ActionGuarantee name="TellWhenLate">
      <Obliged>TollAuthority</Obliged>
      <Expression>
        <Predicate xsi:type="Violation">
          <ServiceLevelObjective>InTime</ServiceLevelObjective>
        </Predicate>
      </Expression>
      <EvaluationEvent>NewValue</EvaluationEvent>
      <QualifiedAction>
        <Party>Drivers</Party>
        <Action actionName="notification" xsi:type="Notification"/>
      </QualifiedAction>
      <ExecutionModality>OnEnteringCondition</ExecutionModality>
    </ActionGuarantee>
  </Obligations>
</SLA>
