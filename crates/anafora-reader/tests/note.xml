<?xml version="1.0" encoding="UTF-8"?>
<data origin="clinic">
<info>
  <savetime>09:00:00 01-02-2024</savetime>
  <progress>completed</progress>
</info>
<schema path="./" protocol="file">temporal.schema.xml</schema>
<annotations>
  <entity>
    <id>1@e@note@gold</id>
    <span>0,4;10,14</span>
    <type>EVENT</type>
    <parentsType>TemporalEntities</parentsType>
    <properties>
      <DocTimeRel>BEFORE/OVERLAP</DocTimeRel>
      <Polarity> NEG </Polarity>
      <ContextualModality>RUMOURED</ContextualModality>
      <Degree/>
      <Part>a</Part>
      <Part unit="mg">b</Part>
      <Comment> café &amp; <!-- aside --> &lt;5 <![CDATA[<&>]]>&#13;&#x1F600;</Comment>
    </properties>
    <addition><adjudication>gold</adjudication></addition>
  </entity>
  <relation>
    <id>1@r@note@gold</id>
    <type>TLINK</type>
    <parentsType>TemporalRelations</parentsType>
    <properties><Source>2@e@note@gold</Source><Type>CONTAINS</Type><Target>1@e@note@gold</Target></properties>
  </relation>
  <entity checked="a&#10;b">
    <id lang="en">2@e@note@gold</id> loose <span> 20, 25 </span>
    <type>TIMEX3</type>
    <properties><Class>DATE</Class><Value>2024-05-03</Value></properties>
  </entity>
  <entity><id>2@e@note@gold</id><span>NaN,9</span><type>Test result</type></entity>
  <relation><id>2@r@note@gold</id><type>ALINK</type><properties><Source>9@e@note@gold</Source></properties></relation>
</annotations>
<adjudication>
  <entity><id>3@e@note@gold</id><compareAObj><id>1@e@note@kim</id></compareAObj></entity>
</adjudication>
</data>
