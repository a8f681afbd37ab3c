<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.10" name="village" tilewidth="8" tileheight="8" tilecount="11" columns="11">
 <image source="village.xpm" trans="ff00ff" width="88" height="8"/>
 <tile id="0" type="grass">
  <properties>
   <property name="cost" type="float" value="1.5"/>
  </properties>
 </tile>
 <tile id="1" type="road"/>
 <tile id="2" type="water">
  <properties>
   <property name="solid" type="bool" value="true"/>
  </properties>
  <animation>
   <frame tileid="2" duration="500"/>
   <frame tileid="8" duration="500"/>
  </animation>
 </tile>
 <tile id="3" type="marsh">
  <properties>
   <property name="cost" type="float" value="4"/>
  </properties>
 </tile>
 <tile id="4" type="bridge">
  <properties>
   <property name="solid" type="bool" value="false"/>
   <property name="when_blocked" value=""/>
  </properties>
 </tile>
 <tile id="5" type="wall">
  <properties>
   <property name="solid" type="bool" value="true"/>
   <property name="when_opened" value=""/>
  </properties>
 </tile>
 <tile id="6" type="tree">
  <properties>
   <property name="when_opened" value=""/>
  </properties>
  <objectgroup draworder="index">
   <object id="1" x="3" y="5" width="2" height="3"/>
  </objectgroup>
 </tile>
 <tile id="7" type="chest"/>
 <tile id="9" type="open gate">
  <properties>
   <property name="when_blocked" value="shut gate"/>
  </properties>
 </tile>
 <tile id="10" type="shut gate"/>
</tileset>
